#pragma once

#include "base/base64.h"
#include "base/java_printing.h"
#include "base/json_writer.h"
#include "protocol/field.h"

#include <cmath>

namespace beck::protocol {

/// Prints a message as Kafka's own JSON converters do. It is compiled wherever it is used.
class JsonPrinter {
public:
  struct Style {
    /// Prints tagged fields that have their default too, which Kafka leaves out.
    bool has_every_field;
    /// May print a binary field as something other than base64, and says whether it did.
    bool (*expand)(JsonWriter& json, std::string_view field, ByteView bytes);
  };

  JsonPrinter(JsonWriter& json, Version version, Style style = {})
      : json_(json), version_(version), style_(style) {}

  template <class Struct> void print_struct(const Struct& value) {
    json_.begin_object();
    auto print_member = [this](const auto& member, const Field& field) {
      if (field.is_in(version_) && (!field.is_tagged() || style_.has_every_field ||
                                    text_of(member, field) != default_text<Struct>(field.tag))) {
        std::string name = field.name;
        name[0] = static_cast<char>(name[0] | ('a' - 'A'));
        json_.key(name);
        print(member, field);
      }
    };
    Struct::fields(value, print_member);
    json_.end_object();
  }

private:
  std::string text_of(const auto& member, const Field& field) const {
    std::string text;
    JsonWriter json(text);
    JsonPrinter(json, version_).print(member, field);
    return text;
  }
  template <class Struct> std::string default_text(int16_t tag) const {
    const Struct defaults{};
    std::string text;
    auto find = [&](const auto& member, const Field& field) {
      if (field.is_tagged() && field.tag == tag) {
        text = text_of(member, field);
      }
    };
    Struct::fields(defaults, find);
    return text;
  }

  template <std::integral T> void print(T value, const Field&) { json_.number(value); }
  void print(bool value, const Field&) { json_.boolean(value); }
  void print(double value, const Field&) {
    std::isfinite(value) ? json_.literal(java_real(value)) : json_.string(java_real(value));
  }
  void print(ErrorCode code, const Field&) { json_.number(static_cast<int16_t>(code)); }
  template <class Tag, class T> void print(Id<Tag, T> id, const Field&) { json_.number(id.value); }
  void print(const Uuid& id, const Field&) { json_.string(id.to_string()); }
  void print(const Records& records, const Field&) { print_binary(records.view); }
  void print(const std::string& text, const Field& field) {
    if (!field.is_binary) {
      json_.string(text);
    } else if (style_.expand == nullptr || !style_.expand(json_, field.name, text)) {
      print_binary(text);
    }
  }
  template <class T> void print(const std::vector<T>& items, const Field& field) {
    json_.begin_array();
    for (const T& item : items) {
      print(item, field);
    }
    json_.end_array();
  }
  template <class T> void print(const std::optional<T>& value, const Field& field) {
    if (value) {
      print(*value, field);
    } else {
      json_.null();
    }
  }
  template <class Struct>
    requires std::is_class_v<Struct>
  void print(const Struct& value, const Field&) {
    print_struct(value);
  }

  void print_binary(ByteView bytes) {
    std::string text;
    append_base64(text, bytes);
    json_.string(text);
  }

  JsonWriter& json_;
  Version version_;
  Style style_;
};

} // namespace beck::protocol
