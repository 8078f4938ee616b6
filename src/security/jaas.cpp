#include "security/jaas.h"

#include "base/text.h"

#include <algorithm>

namespace beck::security {
namespace {

struct Token {
  std::string text;
  /// "=" or ";", and not in quotes.
  bool is_mark = false;
};

/// Java's escapes. `text` starts after the backslash.
char take_escape(std::string_view& text) {
  constexpr std::string_view letters = "abfnrtv";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v";
  const size_t most_digits = text[0] <= '3' ? 3 : 2;
  const size_t digits = std::min({text.find_first_not_of("01234567"), text.size(), most_digits});
  const size_t letter = letters.find(text[0]);
  int value = static_cast<unsigned char>(letter != letters.npos ? meanings[letter] : text[0]);
  std::from_chars(text.data(), text.data() + digits, value, 8);
  text.remove_prefix(std::max<size_t>(digits, 1));
  return static_cast<char>(value);
}

Result<Token> take_quoted(std::string_view& text) {
  const char quote = text[0];
  Token token;
  for (text.remove_prefix(1); !text.empty();) {
    const char next = text[0];
    text.remove_prefix(1);
    if (next == quote) {
      return token;
    }
    token.text += next == '\\' && !text.empty() ? take_escape(text) : next;
  }
  return failure("a quotation is not closed");
}

Result<std::vector<Token>> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  const auto skip_past = [&](std::string_view end) {
    const size_t at = text.find(end, 2);
    text.remove_prefix(at == text.npos ? text.size() : at + end.size());
  };
  while (!(text = trim(text)).empty()) {
    if (text.starts_with("//")) {
      skip_past("\n");
    } else if (text.starts_with("/*")) {
      skip_past("*/");
    } else if (text[0] == '"' || text[0] == '\'') {
      BECK_ASSIGN(tokens.emplace_back(), take_quoted(text));
    } else {
      const size_t length = std::min(text.find_first_of("=;\"' \t\r\n"), text.size());
      tokens.push_back({std::string(text.substr(0, std::max<size_t>(length, 1))), length == 0});
      text.remove_prefix(tokens.back().text.size());
    }
  }
  return tokens;
}

} // namespace

Result<JaasEntry> JaasEntry::parse(std::string_view text) {
  BECK_ASSIGN(const std::vector<Token> tokens, tokens_of(text));
  constexpr std::string_view flags[] = {"required", "requisite", "sufficient", "optional"};
  if (tokens.size() < 2 || tokens[0].is_mark ||
      std::ranges::count(flags, to_lower(tokens[1].text)) == 0) {
    return failure("it must start with a login module's class and the word 'required'");
  }
  const auto is_mark = [&](size_t at, std::string_view mark) {
    return at < tokens.size() && tokens[at].is_mark && tokens[at].text == mark;
  };
  JaasEntry entry{tokens[0].text};
  size_t next = 2;
  for (; next < tokens.size() && !is_mark(next, ";"); next += 3) {
    if (tokens[next].is_mark || !is_mark(next + 1, "=") || next + 2 >= tokens.size() ||
        tokens[next + 2].is_mark) {
      return failure("option {} is not NAME=\"VALUE\"", (next + 1) / 3);
    }
    entry.options[tokens[next].text] = tokens[next + 2].text;
  }
  if (next + 1 != tokens.size()) {
    return failure("it must have one login module, and end with a semicolon");
  }
  return entry;
}

} // namespace beck::security
