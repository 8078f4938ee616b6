#include "base/java_pattern.h"

#include <re2/re2.h>
#include <span>

namespace beck {
namespace {

/// One element of a pattern. If RE2 and Java part over it, `difference` says how.
struct Token {
  const char* start = nullptr;
  std::string_view difference;
};

// The first token that matches is taken.
constexpr Token escapes[] = {
    {R"(\\Q.*?(?:\\E|$))"},
    {R"(\\[pPx]\{[^}]*\})"},
    {R"(\\0[0-7]{3})", "Java reads three octal digits after \\0; write \\xHH"},
    {R"(\\[1-9])", "in Java that is a back-reference; for a character, write \\xHH"},
    {R"(\\v)", "in Java that is any vertical space; write \\x0B, or list the characters"},
    {R"(\\.)"},
};
constexpr Token in_class[] = {
    {R"(\[:\^?[a-z]+:\])",
     "Java has no such classes, and reads a list of characters; write a range, as in [a-zA-Z]"},
    {R"(\[)",
     "in Java that starts a class within the class; write one class, or \\[ for a bracket"},
    {"&&", "in Java that intersects two classes; list what remains, as in [a-wyz]"},
};
constexpr Token outside_class[] = {
    {R"(\(\?[a-z-]*U)", "in Java that flag is for Unicode classes, and in RE2 for lazy repetition"},
    {R"(\{\d+(?:,\d*)?\})"},
    {R"(\{)", "Java takes a brace only in a count such as {2}; write \\{ for the character"},
};

/// Takes a token off the front of `rest`, if one of these is there.
const Token* take(std::span<const Token> tokens, re2::StringPiece& rest) {
  for (const Token& token : tokens) {
    if (RE2::Consume(&rest, RE2(std::string("(?s)") + token.start))) {
      return &token;
    }
  }
  return nullptr;
}

/// Of a pattern that RE2 accepts.
Status check_means_the_same(const std::string& pattern) {
  constexpr std::string_view token_starts = "\\[&({";
  bool is_in_class = false;
  for (re2::StringPiece rest = pattern; !rest.empty();) {
    const char* const start = rest.data();
    const Token* token = nullptr;
    if (*start == '\\') {
      token = take(escapes, rest);
    } else if (token_starts.find(*start) != std::string_view::npos) {
      token = is_in_class ? take(in_class, rest) : take(outside_class, rest);
    }
    if (token != nullptr && !token->difference.empty()) {
      return failure("the pattern '{}' means something else in Java than in RE2, at '{}': {}",
                     pattern, std::string_view(start, rest.data()), token->difference);
    }
    if (token == nullptr && *start == '[') {
      // A bracket that comes first in a class does not close it.
      RE2::Consume(&rest, R"(\[\^?\]?)");
      is_in_class = true;
    } else if (token == nullptr) {
      is_in_class = is_in_class && *start != ']';
      rest.remove_prefix(1);
    }
  }
  return {};
}

} // namespace

Result<std::shared_ptr<const RE2>> compile_java_pattern(const std::string& pattern) {
  auto compiled = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!compiled->ok()) {
    return failure("'{}' is not a valid pattern in RE2's syntax ({})", pattern, compiled->error());
  }
  BECK_TRY(check_means_the_same(pattern));
  return compiled;
}

} // namespace beck
