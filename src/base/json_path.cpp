#include "base/json_path.h"

#include "base/text.h"

#include <algorithm>

namespace beck {
namespace {

bool is_in_bare_name(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
         (byte >= '0' && byte <= '9') || (byte & 0x80) != 0 ||
         std::string_view("_-$@").find(byte) != std::string_view::npos;
}

bool starts_path_step(std::string_view text) {
  return !text.empty() && (text[0] == '"' || text[0] == '[' || is_in_bare_name(text[0]));
}

Result<JsonPath::Step> take_quoted_name(std::string_view& text) {
  size_t end = 1;
  while (end < text.size() && text[end] != '"') {
    end += text[end] == '\\' ? 2 : 1;
  }
  if (end >= text.size()) {
    return failure("a name lacks its closing quote");
  }
  JsonDocument document;
  const auto name = document.parse(text.substr(0, end + 1));
  if (!name) {
    return failure("{} is not a JSON string", text.substr(0, end + 1));
  }
  text.remove_prefix(end + 1);
  return std::string((*name)->text);
}

Result<JsonPath::Step> take_bracketed_step(std::string_view& text) {
  text.remove_prefix(1);
  JsonPath::Step step;
  if (text.starts_with('"')) {
    BECK_ASSIGN(step, take_quoted_name(text));
  } else {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    const auto index = parse_number<size_t>(digits);
    if (!index) {
      return failure("after '[' comes an index from 0, or a name in double quotes");
    }
    text.remove_prefix(digits.size());
    step = *index;
  }
  if (!text.starts_with(']')) {
    return failure("a '[' lacks its ']'");
  }
  text.remove_prefix(1);
  return step;
}

Result<JsonPath::Step> take_path_step(std::string_view& text) {
  if (!starts_path_step(text)) {
    return failure(R"(a name is missing; write it like .customer.id, .items[0] or ."odd key")");
  }
  if (!is_in_bare_name(text[0])) {
    return text[0] == '"' ? take_quoted_name(text) : take_bracketed_step(text);
  }
  std::string name(text.begin(), std::ranges::find_if_not(text, is_in_bare_name));
  text.remove_prefix(name.size());
  return name;
}

} // namespace

Result<JsonPath> JsonPath::parse(std::string_view text) {
  std::string_view rest = trim(text);
  BECK_ASSIGN(JsonPath path, take(rest));
  if (!rest.empty()) {
    return failure(R"('{}' is not a path: '{}' is left over; quote a name like ."odd key")", text,
                   rest);
  }
  return path;
}

Result<JsonPath> JsonPath::take(std::string_view& text) {
  JsonPath path;
  if (text.starts_with('.') && !text.starts_with("..") && !starts_path_step(text.substr(1))) {
    text.remove_prefix(1);
    return path;
  }
  std::string_view rest = text;
  do {
    rest.remove_prefix(rest.starts_with('.') ? 1 : 0);
    auto step = take_path_step(rest);
    if (!step) {
      return failure("'{}' is not a path: {}", text, step.error().message);
    }
    path.steps_.push_back(*std::move(step));
  } while (rest.starts_with('.') || rest.starts_with('['));
  text = rest;
  return path;
}

const JsonValue* JsonPath::find(const JsonValue& root) const {
  const JsonValue* value = &root;
  for (const Step& step : steps_) {
    if (const auto* name = std::get_if<std::string>(&step)) {
      value = value->find(*name);
    } else if (const size_t index = std::get<size_t>(step);
               value->is_array() && index < value->size) {
      value = &*std::ranges::next(value->begin(), static_cast<ptrdiff_t>(index));
    } else {
      value = nullptr;
    }
    if (value == nullptr) {
      break;
    }
  }
  return value;
}

} // namespace beck
