#include "security/principal_mapping.h"

#include "base/java_pattern.h"
#include "base/text.h"

#include <re2/re2.h>

namespace beck::security {
namespace {

/// Up to the next slash that has no backslash before it, which is taken too.
std::optional<std::string> take_part(std::string_view& text) {
  for (size_t i = 0; i < text.size(); i += text[i] == '\\' ? 2 : 1) {
    if (text[i] == '/') {
      return std::string(std::exchange(text, text.substr(i + 1)).substr(0, i));
    }
  }
  return std::nullopt;
}

std::string filled_in(std::string_view replacement, const std::vector<re2::StringPiece>& groups) {
  std::string text;
  for (size_t i = 0; i < replacement.size(); ++i) {
    const char next = i + 1 < replacement.size() ? replacement[i + 1] : '\0';
    const auto group = static_cast<size_t>(next - '0');
    if (replacement[i] == '$' && next >= '0' && next <= '9' && group < groups.size()) {
      text.append(groups[group].begin(), groups[group].end());
      ++i;
    } else {
      text += replacement[replacement[i] == '\\' && next != 0 ? ++i : i];
    }
  }
  return text;
}

} // namespace

Result<PrincipalMapping> PrincipalMapping::parse(std::string_view text) {
  constexpr std::string_view default_rule = "DEFAULT";
  constexpr std::string_view rule_start = "RULE:";
  PrincipalMapping mapping;
  while (!(text = trim(text)).empty()) {
    Rule& rule = mapping.rules_.emplace_back();
    const auto malformed = [&](std::string_view cause) {
      return failure("ssl.principal.mapping.rules: rule {} {}", mapping.rules_.size(), cause);
    };
    const bool is_rule = text.starts_with(default_rule) || text.starts_with(rule_start);
    if (text.starts_with(default_rule)) {
      text.remove_prefix(default_rule.size());
    } else if (text.starts_with(rule_start)) {
      text.remove_prefix(rule_start.size());
      const auto pattern = take_part(text);
      const auto replacement = take_part(text);
      if (!pattern || !replacement) {
        return malformed("is not RULE:PATTERN/REPLACEMENT/");
      }
      const auto compiled = compile_java_pattern(*pattern);
      if (!compiled) {
        return malformed("has a pattern that cannot be used: " + compiled.error().message);
      }
      rule = {*compiled, *replacement};
      if (text.starts_with('L') || text.starts_with('U')) {
        rule.letter_case = std::exchange(text, text.substr(1))[0];
      }
    }
    text = trim(text);
    if (!is_rule || !(text.empty() || text.starts_with(','))) {
      return malformed("is neither DEFAULT nor RULE:PATTERN/REPLACEMENT/, with L or U after it");
    }
    text.remove_prefix(text.empty() ? 0 : 1);
  }
  return mapping;
}

std::optional<std::string> PrincipalMapping::user_for(const std::string& subject) const {
  for (const Rule& rule : rules_) {
    if (!rule.pattern) {
      return subject;
    }
    std::vector<re2::StringPiece> groups(rule.pattern->NumberOfCapturingGroups() + 1);
    if (rule.pattern->Match(subject, 0, subject.size(), RE2::ANCHOR_BOTH, groups.data(),
                            static_cast<int>(groups.size()))) {
      std::string user = filled_in(rule.replacement, groups);
      if (rule.letter_case == 0) {
        return user;
      }
      return rule.letter_case == 'L' ? to_lower(user) : to_upper(user);
    }
  }
  return std::nullopt;
}

} // namespace beck::security
