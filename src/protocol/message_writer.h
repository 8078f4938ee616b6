#pragma once

#include "protocol/codec.h"

#include <algorithm>

namespace beck::protocol {

/// The visitor behind encode_into. Include it only to instantiate that.
class MessageWriter {
public:
  template <class Message>
  static Status encode(Outgoing& out, const Message& message, Version version) {
    return encode(out, Message::schema, &message, visit<Message>, version);
  }

private:
  struct TaggedField {
    int16_t tag;
    Bytes contents;
  };
  using TaggedFields = std::vector<TaggedField>;

  /// Writes a struct's untagged fields or, given `defaults`, collects the tagged ones that differ
  /// from those. All structs and passes share this one visitor, so that each list of fields is
  /// compiled once.
  struct Pass {
    MessageWriter& writer;
    const void* value;
    /// A default-constructed struct of the same type.
    const void* defaults = nullptr;
    bool has_tagged_fields = false;
    TaggedFields tagged;

    template <class T> void operator()(const T& member, Field field) {
      if (!field.is_in(writer.version_)) {
        return;
      }
      if (!field.is_tagged()) {
        if (defaults == nullptr) {
          writer.write(member, field);
        }
      } else if (defaults == nullptr) {
        has_tagged_fields = true;
      } else if (!is_equal(member, default_of(member))) {
        const size_t start = writer.out_.bytes.size();
        writer.write(member, field);
        writer.move_tail(start, field.tag, tagged);
      }
    }

    template <class T> const T& default_of(const T& member) const {
      const auto offset = reinterpret_cast<const char*>(&member) - static_cast<const char*>(value);
      return *reinterpret_cast<const T*>(static_cast<const char*>(defaults) + offset);
    }
  };

  /// All that is compiled for each struct. The second call for one writes its tagged fields.
  template <class Struct> static void visit(Pass& pass) {
    if (pass.has_tagged_fields) {
      static const Struct* const defaults = new Struct{};
      pass.defaults = defaults;
    }
    Struct::fields(*static_cast<const Struct*>(pass.value), pass);
  }
  using Visit = void (*)(Pass& pass);

  MessageWriter(Outgoing& out, Version version, bool flexible)
      : out_(out), version_(version), flexible_(flexible) {}

  static Status encode(Outgoing& out, const Schema& schema, const void* message, Visit visit_fields,
                       Version version);
  void write_fields(const void* value, Visit visit_fields);
  template <class Struct> void write_struct(const Struct& value) {
    write_fields(&value, visit<Struct>);
  }
  Status outcome(const Schema& schema) const;

  /// A tagged struct must define ==. A tagged array's default is always empty.
  template <class T> static bool is_equal(const T& left, const T& right) {
    if constexpr (std::equality_comparable<T>) {
      return left == right;
    }
    abort_on_broken_invariant("a tagged field that can be compared", __FILE__, __LINE__);
  }
  template <class T> static bool is_equal(const std::vector<T>& items, const std::vector<T>&) {
    return items.empty();
  }
  template <class T>
  static bool is_equal(const std::optional<T>& left, const std::optional<T>& right) {
    return left && right ? is_equal(*left, *right) : !left && !right;
  }

  template <std::integral T> void write(T value, const Field&) { write_integer(value, sizeof(T)); }
  void write(double value, const Field& field) { write(std::bit_cast<int64_t>(value), field); }
  void write(ErrorCode code, const Field& field) { write(static_cast<int16_t>(code), field); }
  template <class Tag, class T> void write(Id<Tag, T> id, const Field& field) {
    write(id.value, field);
  }
  void write(const Uuid& id, const Field& field) {
    write(id.high, field);
    write(id.low, field);
  }
  void write(const std::string& text, const Field& field) { write_text(text, field); }
  void write(const std::optional<std::string>& text, const Field& field) {
    if (text) {
      write_text(*text, field);
    } else {
      write_text_length(field.is_nullable_in(version_) ? -1 : 0, field);
    }
  }
  void write(const Records& records, const Field& field);

  template <class T> void write(const std::vector<T>& items, const Field& field) {
    write_length(std::ssize(items));
    for (const T& item : items) {
      write(item, field);
    }
  }
  template <class T> void write(const std::optional<std::vector<T>>& items, const Field& field) {
    if (items) {
      write(*items, field);
    } else {
      write_length(field.is_nullable_in(version_) ? -1 : 0);
    }
  }

  template <class Struct>
    requires std::is_class_v<Struct>
  void write(const Struct& value, const Field&) {
    write_struct(value);
  }
  template <class Struct> void write(const std::optional<Struct>& value, const Field& field) {
    const int null_marker = field.is_tagged() ? 0 : -1;
    write(static_cast<int8_t>(value ? 1 : null_marker), field);
    if (value) {
      write_struct(*value);
    }
  }

  void write_integer(uint64_t value, size_t size);
  void write_length(int64_t length);
  void write_text_length(int64_t length, const Field& field);
  void write_text(std::string_view text, const Field& field);
  /// Takes what was written from `start` on back out, as the contents of a tagged field.
  void move_tail(size_t start, int16_t tag, TaggedFields& fields);
  void write_tagged_fields(TaggedFields fields);

  Outgoing& out_;
  Version version_;
  bool flexible_;
  const char* overlong_field_ = nullptr;
};

template <class Message>
Status encode_into(Outgoing& out, const Message& message, Version version) {
  return MessageWriter::encode(out, message, version);
}

} // namespace beck::protocol
