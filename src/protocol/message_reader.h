#pragma once

#include "protocol/codec.h"

namespace beck::protocol {

/// The visitor behind decode_into. Include it only to instantiate that.
class MessageReader {
public:
  template <class Message> static Status decode(Message& message, Version version, ByteReader& in) {
    return decode(Message::schema, &message, visit<Message>, version, in);
  }

private:
  /// Reads a struct's untagged fields, or its one field with a tag. All structs and passes share
  /// this one visitor, so that each list of fields is compiled once.
  struct Pass {
    MessageReader& reader;
    int64_t tag = -1;

    template <class T> void operator()(T& member, Field field) const {
      if (field.tag == tag && field.is_in(reader.version_)) {
        reader.read(member, field);
      }
    }
  };

  /// All that is compiled for each struct.
  template <class Struct> static void visit(void* value, Pass& pass) {
    Struct::fields(*static_cast<Struct*>(value), pass);
  }
  using Visit = void (*)(void* value, Pass& pass);

  MessageReader(ByteReader& in, Version version, bool flexible)
      : in_(in), version_(version), flexible_(flexible) {}

  static Status decode(const Schema& schema, void* message, Visit visit_fields, Version version,
                       ByteReader& in);
  void read_fields(void* value, Visit visit_fields);
  template <class Struct> void read_struct(Struct& value) { read_fields(&value, visit<Struct>); }
  Status outcome(const Schema& schema) const;

  template <std::integral T> void read(T& value, const Field&) { value = in_.read<T>(); }
  void read(bool& value, const Field&) { value = in_.read<int8_t>() != 0; }
  void read(double& value, const Field&) { value = std::bit_cast<double>(in_.read<int64_t>()); }
  void read(ErrorCode& code, const Field&) { code = static_cast<ErrorCode>(in_.read<int16_t>()); }
  template <class Tag, class T> void read(Id<Tag, T>& id, const Field&) {
    id.value = in_.read<T>();
  }
  void read(Uuid& id, const Field&) { id = {in_.read<uint64_t>(), in_.read<uint64_t>()}; }
  void read(std::string& text, const Field& field) { read_text(text, field, false); }
  void read(std::optional<std::string>& text, const Field& field) {
    if (!read_text(text.emplace(), field, field.is_nullable_in(version_))) {
      text.reset();
    }
  }
  void read(Records& records, const Field&) {
    records.view = in_.read_bytes(read_length(true).value_or(0));
  }

  template <class T> void read(std::vector<T>& items, const Field& field) {
    read_items(items, read_length(false).value_or(0), field);
  }
  template <class T> void read(std::optional<std::vector<T>>& items, const Field& field) {
    items.reset();
    if (const auto count = read_length(field.is_nullable_in(version_))) {
      read_items(items.emplace(), *count, field);
    }
  }

  template <class Struct>
    requires std::is_class_v<Struct>
  void read(Struct& value, const Field&) {
    read_struct(value);
  }
  template <class Struct> void read(std::optional<Struct>& value, const Field& field) {
    value.reset();
    if (!field.is_nullable_in(version_) || in_.read<int8_t>() > (field.is_tagged() ? 0 : -1)) {
      value = Struct();
      read_struct(*value);
    }
  }

  template <class T> void read_items(std::vector<T>& items, size_t count, const Field& field) {
    if (sizeof(T) > sizeof(int64_t) && !spend_elements(count)) {
      return;
    }
    items = std::vector<T>(count);
    for (size_t i = 0; i < count && !in_.failed(); ++i) {
      read(items[i], field);
    }
  }

  /// A count that the remaining bytes could hold; nothing for null or on failure.
  std::optional<size_t> read_length(bool nullable);
  std::optional<size_t> check_length(int64_t length, bool nullable);
  /// False for null or on failure.
  bool read_text(std::string& text, const Field& field, bool nullable);
  bool spend_elements(size_t count);

  ByteReader& in_;
  Version version_;
  bool flexible_;
  size_t elements_ = 0;
};

template <class Message> Status decode_into(Message& message, Version version, ByteReader& in) {
  return MessageReader::decode(message, version, in);
}

} // namespace beck::protocol
