#pragma once

#include "base/base64.h"
#include "base/json_writer.h"
#include "protocol/field.h"

namespace beck::protocol {

/// Prints a message as Kafka's own JSON converters do. It is compiled wherever it is used.
class JsonPrinter {
public:
  JsonPrinter(JsonWriter& json, Version version) : json_(json), version_(version) {}

  template <class Struct> void print_struct(const Struct& value) {
    json_.begin_object();
    auto print_member = [this](const auto& member, const Field& field) {
      if (field.is_in(version_)) {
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
  template <std::integral T> void print(T value, const Field&) { json_.number(value); }
  void print(bool value, const Field&) { json_.boolean(value); }
  void print(double value, const Field&) { json_.real(value); }
  void print(ErrorCode code, const Field&) { json_.number(static_cast<int16_t>(code)); }
  template <class Tag, class T> void print(Id<Tag, T> id, const Field&) { json_.number(id.value); }
  void print(const Uuid& id, const Field&) { json_.string(id.to_string()); }
  void print(const Records& records, const Field&) { print_binary(records.view); }
  void print(const std::string& text, const Field& field) {
    if (field.is_binary) {
      print_binary(text);
    } else {
      json_.string(text);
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
};

} // namespace beck::protocol
