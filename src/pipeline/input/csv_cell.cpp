#include "pipeline/input/csv_cell.h"

#include "base/json_number.h"
#include "base/json_writer.h"
#include "base/text.h"

namespace beck::pipeline {
namespace {

/// As spreadsheets, PostgreSQL, MySQL and people write it.
std::optional<bool> boolean_in_cell(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {
      {"true", "false"}, {"t", "f"}, {"1", "0"}, {"yes", "no"}, {"y", "n"}};
  const std::string word = to_lower(text);
  for (const auto& [yes, no] : spellings) {
    if (word == yes || word == no) {
      return word == yes;
    }
  }
  return std::nullopt;
}

struct CellNumber {
  std::string_view whole;
  /// '.', ',' or NUL.
  char mark = '\0';
  std::string_view fraction;
  std::string_view exponent;

  bool may_have_thousands() const {
    return !whole.empty() && whole.size() <= 3 && whole[0] != '0' && fraction.size() == 3 &&
           exponent.empty();
  }
};

/// It also takes what JSON does not: `007`, `+5` and `.5`.
std::optional<CellNumber> number_in_cell(std::string_view rest) {
  CellNumber number;
  take_one_of(rest, '+', '-');
  number.whole = take_digits(rest);
  number.mark = take_one_of(rest, '.', ',') ? rest.data()[-1] : '\0';
  number.fraction = take_digits(rest);
  number.exponent = rest;
  if (take_one_of(rest, 'e', 'E') && (take_one_of(rest, '+', '-'), take_digits(rest).empty())) {
    return std::nullopt;
  }
  if (!rest.empty() || (number.whole.empty() && number.fraction.empty())) {
    return std::nullopt;
  }
  return number;
}

} // namespace

PointMeaning meaning_of_points(char separator, std::span<const std::string_view> cells) {
  // Spreadsheets write semicolons where the decimal mark is a comma, and commas where it is not.
  if (separator == ',' || separator == ';') {
    return separator == ',' ? PointMeaning::decimal : PointMeaning::ambiguous;
  }
  PointMeaning meaning = PointMeaning::probably_decimal;
  for (const std::string_view cell : cells) {
    const std::optional<CellNumber> number = number_in_cell(cell);
    if (!number || number->mark == '\0') {
      continue;
    }
    if (number->mark == '.' && !number->may_have_thousands()) {
      return PointMeaning::decimal;
    }
    if (number->mark == ',' || number->fraction.ends_with('0')) {
      meaning = PointMeaning::ambiguous;
    }
  }
  return meaning;
}

Status CellConverter::append(std::string_view cell, const schema::ValueKinds& kinds,
                             std::string& out) {
  const std::string_view text = kinds.text ? cell : trim(cell);
  if (kinds.null && (text.empty() || (!kinds.text && (text == "NULL" || text == "\\N")))) {
    out += "null";
    return {};
  }
  if (kinds.text) {
    append_json_string(out, text);
    return {};
  }
  BECK_ASSIGN(const bool is_number, append_number(text, kinds, out));
  if (is_number || text.empty()) {
    return {};
  }
  if (const auto flag = kinds.boolean ? boolean_in_cell(text) : std::nullopt) {
    out += *flag ? "true" : "false";
  } else if (kinds.nested && (text.starts_with('{') || text.starts_with('['))) {
    BECK_TRY(document_.parse(text));
    out += text;
  } else {
    append_json_string(out, text);
  }
  return {};
}

Result<bool> CellConverter::append_number(std::string_view text, const schema::ValueKinds& kinds,
                                          std::string& out) const {
  const auto number = kinds.integer || kinds.fraction ? number_in_cell(text) : std::nullopt;
  if (!number) {
    return false;
  }
  auto [whole, mark, fraction, exponent] = *number;
  if (mark != '\0' && given_mark_ && mark != *given_mark_) {
    return failure(
        "the '{}' in {} is not the decimal mark, which --csv-decimal gives as '{}'; save "
        "the numbers with that mark and without thousands separators",
        mark, text, *given_mark_);
  }
  const bool doubts_point = points_ == PointMeaning::ambiguous ||
                            (points_ == PointMeaning::probably_decimal && fraction.ends_with('0'));
  if ((mark == ',' && !given_mark_) || (doubts_point && number->may_have_thousands())) {
    return failure("the '{0}' in {1} could mark decimals or thousands; give --csv-decimal '{0}' "
                   "for decimals, or save the numbers without thousands separators",
                   mark, text);
  }
  if (!exponent.empty() && !kinds.fraction) {
    return failure("{} is probably a whole number that a spreadsheet has rounded; save the column "
                   "with all its digits",
                   text);
  }
  whole.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size()));
  out.append(text.starts_with('-') ? "-" : "").append(whole.empty() ? "0" : whole);
  out.append(fraction.empty() ? "" : ".").append(fraction).append(exponent);
  return true;
}

} // namespace beck::pipeline
