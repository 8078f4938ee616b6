#include "pipeline/search/field_test.h"

#include "base/find_bytes.h"
#include "base/json_number.h"
#include "base/text.h"

#include <algorithm>
#include <re2/re2.h>

namespace beck::pipeline {
namespace {

/// In the order of FieldTest::Operator, in which none comes after one that it starts with.
constexpr std::string_view operator_texts[] = {"==", "!=", "<=", ">=", "<", ">", "~"};

bool is_json_space(char character) {
  return character == ' ' || character == '\n' || character == '\t' || character == '\r';
}

void skip_json_space(ByteView& text) {
  while (!text.empty() && is_json_space(text.front())) {
    text.remove_prefix(1);
  }
}

bool ends_json_scalar(char character) {
  return character == ',' || character == '}' || is_json_space(character);
}

/// Whether a printable ASCII character may be written as an escape there, which no usual writer
/// does for a letter.
bool may_escape_ascii(ByteView json) {
  for (size_t at = json.find('\\'); at != ByteView::npos; at = json.find('\\', at + 2)) {
    if (json.substr(at + 1).starts_with("u00") && at + 4 < json.size() && json[at + 4] >= '2' &&
        json[at + 4] <= '7') {
      return true;
    }
  }
  return false;
}

} // namespace

Result<TextPattern> TextPattern::compile(const std::string& pattern) {
  TextPattern compiled;
  if (pattern.find_first_of(R"(\^$.|?*+()[]{})") == std::string::npos) {
    compiled.literal_ = pattern;
    return compiled;
  }
  compiled.expression_ = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!compiled.expression_->ok()) {
    return failure("'{}' is no regular expression that RE2 takes: {}", pattern,
                   compiled.expression_->error());
  }
  return compiled;
}

bool TextPattern::is_in(ByteView text) const {
  return expression_ ? RE2::PartialMatch({text.data(), text.size()}, *expression_)
                     : find_bytes(text, literal_) != ByteView::npos;
}

Result<FieldTest> FieldTest::parse(std::string_view text) {
  text = trim(text);
  std::string_view rest = text;
  BECK_ASSIGN(JsonPath path, JsonPath::take(rest));
  FieldTest test(std::move(path));
  test.path_text_ = text.substr(0, text.size() - rest.size());
  rest = trim(rest);
  if (constexpr std::string_view filter = "tonumber";
      rest.starts_with('|') && trim(rest.substr(1)).starts_with(filter)) {
    test.reads_strings_as_numbers_ = true;
    rest = trim(trim(rest.substr(1)).substr(filter.size()));
  }
  const auto* found =
      std::ranges::find_if(operator_texts, [&](auto each) { return rest.starts_with(each); });
  if (found == std::end(operator_texts)) {
    return failure("after the path {} must come ==, !=, <, <=, >, >= or ~, and a value",
                   test.path_text_);
  }
  test.operator_ = static_cast<Operator>(found - std::begin(operator_texts));
  BECK_TRY(test.read_operand(trim(rest.substr(found->size()))));
  if (test.reads_strings_as_numbers_ && test.operand_kind_ != JsonKind::number) {
    return failure("after tonumber its value must be a number");
  }
  const auto& steps = test.path_.steps();
  const auto* name = steps.empty() ? nullptr : std::get_if<std::string>(&steps.back());
  if (name != nullptr && std::ranges::all_of(*name, [](char each) {
        return each >= ' ' && each <= '~' && each != '"' && each != '\\' && each != '/';
      })) {
    test.quoted_name_ = '"' + *name + '"';
  }
  return test;
}

Status FieldTest::read_operand(std::string_view text) {
  if (text.empty()) {
    return failure(R"(it has no value after its operator; an empty text is "")");
  }
  JsonDocument document;
  const auto value = document.parse(text);
  if (value && ((*value)->is_array() || (*value)->is_object()) && operator_ != Operator::matches) {
    return failure("its value must be a number, a string, true, false or null");
  }
  const bool is_quoted = value && (*value)->is_string();
  // None of these is likely to be meant as the plain text that it would be taken for.
  const bool is_suspect =
      text.find_first_of("\"'=<>~") == 0 ||
      std::ranges::any_of(std::array{" and ", " or ", "&&", "||"},
                          [&](auto word) { return text.find(word) != text.npos; });
  if (!value && is_suspect && operator_ != Operator::matches) {
    return failure("{} is not one value. Write != for unequal, put a string in double quotes, and "
                   "give each condition a --where of its own",
                   text);
  }
  operand_ = is_quoted ? (*value)->text : text;
  time_ = parse_exact_time(operand_);
  time_ = time_ && time_->has_time_of_day ? time_ : std::nullopt;
  operand_kind_ = value ? (*value)->kind : JsonKind::string;
  if (operator_ == Operator::matches) {
    // In a pattern \b is the edge of a word, and not JSON's backspace.
    if (text.size() > 1 && text.starts_with('"') && text.ends_with('"') &&
        (!is_quoted || operand_.find('\b') != std::string::npos)) {
      operand_ = text.substr(1, text.size() - 2);
    }
    BECK_ASSIGN(pattern_, TextPattern::compile(operand_));
  } else if (operator_ > Operator::unequal && operand_kind_ != JsonKind::string &&
             operand_kind_ != JsonKind::number) {
    return failure("only numbers and strings have an order, and {} is neither", text);
  }
  return {};
}

bool FieldTest::suits(JsonKind kind) const {
  return operator_ == Operator::matches
             ? kind == JsonKind::string || kind == JsonKind::number
             : kind == operand_kind_ || (reads_strings_as_numbers_ && kind == JsonKind::string);
}

std::strong_ordering FieldTest::compare_text(std::string_view text) const {
  const auto time = time_ ? parse_exact_time(text) : std::nullopt;
  return time && time->has_time_of_day
             ? std::tie(time->seconds, time->nanos) <=> std::tie(time_->seconds, time_->nanos)
             : text <=> operand_;
}

bool FieldTest::holds_for(JsonKind kind, std::string_view text) const {
  if (reads_strings_as_numbers_ && kind == JsonKind::string) {
    return is_json_number(text) && holds_for(JsonKind::number, text);
  }
  if (!suits(kind)) {
    return operator_ == Operator::unequal;
  }
  if (operator_ == Operator::matches) {
    return pattern_.is_in(text);
  }
  const std::strong_ordering order =
      kind == JsonKind::number ? compare_json_numbers(text, operand_) : compare_text(text);
  switch (operator_) {
  case Operator::equal:
    return order == 0;
  case Operator::unequal:
    return order != 0;
  case Operator::at_most:
    return order <= 0;
  case Operator::at_least:
    return order >= 0;
  case Operator::below:
    return order < 0;
  default:
    return order > 0;
  }
}

// `rest` follows the name.
bool FieldTest::may_hold_at(ByteView rest) const {
  skip_json_space(rest);
  if (!rest.starts_with(':')) {
    return false;
  }
  rest.remove_prefix(1);
  skip_json_space(rest);
  if (rest.starts_with('"')) {
    const auto* end = std::find_if(rest.begin() + 1, rest.end(),
                                   [](char each) { return each == '"' || each == '\\'; });
    return end != rest.end() &&
           (*end == '\\' || holds_for(JsonKind::string, {rest.begin() + 1, end}));
  }
  const ByteView token(rest.begin(), std::ranges::find_if(rest, ends_json_scalar));
  if (is_json_number(token)) {
    return holds_for(JsonKind::number, token);
  }
  // Any other token that is not true or false starts an array or an object, or is no JSON.
  return holds_for(token == "null"                       ? JsonKind::null
                   : token == "true" || token == "false" ? JsonKind::boolean
                                                         : JsonKind::object,
                   token);
}

bool FieldTest::may_hold_in(ByteView json) const {
  if (quoted_name_.empty()) {
    return true;
  }
  for (size_t at = find_bytes(json, quoted_name_); at != ByteView::npos;
       at = find_bytes(json, quoted_name_, at + 1)) {
    if (may_hold_at(json.substr(at + quoted_name_.size()))) {
      return true;
    }
  }
  return may_escape_ascii(json);
}

} // namespace beck::pipeline
