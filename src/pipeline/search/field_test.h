#pragma once

#include "base/bytes.h"
#include "base/json_path.h"
#include "base/time_text.h"

#include <memory>

namespace re2 {
class RE2;
}

namespace beck::pipeline {

/// A regular expression that may match anywhere in a text. Any thread may use it.
class TextPattern {
public:
  /// The syntax is RE2's.
  static Result<TextPattern> compile(const std::string& pattern);
  bool is_in(ByteView text) const;

private:
  /// Null if the pattern is plain text.
  std::shared_ptr<const re2::RE2> expression_;
  std::string literal_;
};

/// One --where: "PATH OPERATOR VALUE", or "PATH | tonumber OPERATOR VALUE". Any thread may use it.
class FieldTest {
public:
  static Result<FieldTest> parse(std::string_view text);

  /// As it was typed.
  const std::string& path_text() const { return path_text_; }
  const JsonValue* field_in(const JsonValue& document) const { return path_.find(document); }
  bool holds_for(JsonKind kind, std::string_view text) const;
  /// Whether a field of this kind is one that it can compare with its value.
  bool suits(JsonKind kind) const;
  const std::string& operand() const { return operand_; }

  /// False only if the test cannot hold for this text, whether that is JSON or not. It looks at
  /// what follows the field's name wherever that stands, and so is several times quicker than
  /// parsing.
  bool may_hold_in(ByteView json) const;

private:
  enum class Operator : uint8_t { equal, unequal, at_most, at_least, below, above, matches };

  explicit FieldTest(JsonPath path) : path_(std::move(path)) {}

  Status read_operand(std::string_view text);
  std::strong_ordering compare_text(std::string_view text) const;
  bool may_hold_at(ByteView rest) const;

  JsonPath path_;
  std::string path_text_;
  Operator operator_ = Operator::equal;
  JsonKind operand_kind_ = JsonKind::string;
  std::string operand_;
  /// Set if the operand is a date with a time of day.
  std::optional<ExactTime> time_;
  /// After "| tonumber".
  bool reads_strings_as_numbers_ = false;
  TextPattern pattern_;
  /// The path's last name in quotes. Empty if that is no name that JSON spells in only one way.
  std::string quoted_name_;
};

} // namespace beck::pipeline
