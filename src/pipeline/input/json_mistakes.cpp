#include "pipeline/input/json_mistakes.h"

#include "base/text.h"

namespace beck::pipeline {
namespace {

/// What each starts with, outside any string.
constexpr std::pair<std::string_view, std::string_view> json_mistakes[] = {
    {"NaN", "JSON has no NaN; write null or a string"},
    {"Infinity", "JSON has no Infinity; write null or a string"},
    {"//", "JSON has no comments"},
    {"/*", "JSON has no comments"},
    {"#", "JSON has no comments"},
    {"```", "it is a Markdown code fence"},
    {"'", "its strings need double quotes"},
    {"\u201c", "its strings need straight quotes"},
    {"True", "Python's True is true in JSON"},
    {"False", "Python's False is false in JSON"},
    {"None", "Python's None is null in JSON"},
};

} // namespace

Error name_json_mistake(std::string_view text, const Error& error) {
  if (!is_utf8(text)) {
    return failure("it is not UTF-8; convert the file, as with 'iconv -f WINDOWS-1252 -t UTF-8'");
  }
  bool is_in_string = false;
  char last_token = ',';
  for (size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (is_in_string) {
      is_in_string = byte != '"';
      at += byte == '\\' ? 1 : 0;
      continue;
    }
    const bool starts_token = std::string_view(R"({}[],:-")").find(last_token) != text.npos;
    for (const auto& [start, cause] : json_mistakes) {
      if (starts_token && text.substr(at).starts_with(start)) {
        return failure("it is not JSON: {}", cause);
      }
    }
    if (at > 0 && last_token == ',' && (byte == '}' || byte == ']')) {
      return failure("it is not JSON: it has a comma before '{}'", byte);
    }
    is_in_string = byte == '"';
    last_token = trim(text.substr(at, 1)).empty() ? last_token : byte;
  }
  return error;
}

} // namespace beck::pipeline
