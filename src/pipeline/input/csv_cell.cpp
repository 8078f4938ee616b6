#include "pipeline/input/csv_cell.h"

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

bool take_any_of(std::string_view& text, std::string_view characters) {
  const bool is_there = !text.empty() && characters.find(text[0]) != text.npos;
  text.remove_prefix(is_there ? 1 : 0);
  return is_there;
}

std::string_view take_cell_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

} // namespace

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

/// It also takes what JSON does not: `007`, `+5` and `.5`.
Result<bool> CellConverter::append_number(std::string_view text, const schema::ValueKinds& kinds,
                                          std::string& out) const {
  if (!kinds.integer && !kinds.fraction) {
    return false;
  }
  std::string_view rest = text;
  take_any_of(rest, "+-");
  std::string_view whole = take_cell_digits(rest);
  const char mark = take_any_of(rest, ".,") ? rest.data()[-1] : '\0';
  const std::string_view fraction = take_cell_digits(rest);
  const std::string_view exponent = rest;
  if (take_any_of(rest, "eE") && (take_any_of(rest, "+-"), take_cell_digits(rest).empty())) {
    return false;
  }
  if (!rest.empty() || (whole.empty() && fraction.empty())) {
    return false;
  }
  const bool may_be_thousands = !whole.empty() && whole.size() <= 3 && whole[0] != '0' &&
                                fraction.size() == 3 && exponent.empty();
  if (mark != '\0' && (mark != decimal_mark_ || (doubts_points_ && may_be_thousands))) {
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
