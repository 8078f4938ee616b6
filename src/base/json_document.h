#pragma once

#include "base/result.h"

#include <memory>
#include <string_view>

namespace beck {

enum class JsonKind : uint8_t { null, boolean, number, string, array, object };

/// One value of a JsonDocument, which it is always reached through: its children lie right behind
/// it in memory, so only a scalar may be copied. Iterating gives the items of an array or the
/// members of an object, in the order of the text, repeated names too.
struct JsonValue {
  /// Its name in the object that holds it.
  std::string_view key;
  /// A string's contents, which are UTF-8. Any other scalar as it was written, so that no digit of
  /// a number is lost.
  std::string_view text;
  /// The number of items or members.
  uint32_t size = 0;
  /// The number of values in it at any depth, itself included.
  uint32_t extent = 1;
  JsonKind kind = JsonKind::null;

  class Iterator {
  public:
    using difference_type = ptrdiff_t;
    using value_type = JsonValue;

    Iterator() = default;
    explicit Iterator(const JsonValue* at) : at_(at) {}

    const JsonValue& operator*() const { return *at_; }
    const JsonValue* operator->() const { return at_; }
    Iterator& operator++() {
      at_ += at_->extent;
      return *this;
    }
    Iterator operator++(int) { return Iterator(std::exchange(at_, at_ + at_->extent)); }
    bool operator==(const Iterator&) const = default;

  private:
    const JsonValue* at_ = nullptr;
  };
  Iterator begin() const { return Iterator(this + 1); }
  Iterator end() const { return Iterator(this + extent); }

  bool is_null() const { return kind == JsonKind::null; }
  bool is_boolean() const { return kind == JsonKind::boolean; }
  bool is_number() const { return kind == JsonKind::number; }
  bool is_string() const { return kind == JsonKind::string; }
  bool is_array() const { return kind == JsonKind::array; }
  bool is_object() const { return kind == JsonKind::object; }
  bool is_true() const { return is_boolean() && text == "true"; }

  /// An object's last member of this name, or null. It searches them all.
  const JsonValue* find(std::string_view name) const;
  /// The same, but a member that is null counts as absent.
  const JsonValue* find_set(std::string_view name) const;

  /// The member as a whole number, or `otherwise` if it is absent or anything else.
  int64_t integer_or(std::string_view name, int64_t otherwise) const;

  /// For an error, and short: `the string "abc"`, `the number 5`, `an object`.
  std::string describe() const;
};

/// Appends the value with no white space, and with its numbers as they were written.
void append_json(std::string& out, const JsonValue& value);

/// Parses JSON, and holds the values of the last text. Parsing many texts with one document
/// allocates nothing.
class JsonDocument {
public:
  /// It bounds the recursion of all who walk a value.
  static constexpr size_t max_depth = 256;

  JsonDocument();
  JsonDocument(JsonDocument&&) noexcept;
  JsonDocument& operator=(JsonDocument&&) noexcept;
  ~JsonDocument();

  /// The values need the document, which may be moved, but not `text`. They last until the next
  /// parse(). An error starts with "it is".
  Result<const JsonValue*> parse(std::string_view text);

private:
  class Builder;
  std::unique_ptr<Builder> builder_;
};

} // namespace beck
