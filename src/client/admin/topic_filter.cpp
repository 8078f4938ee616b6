#include "client/admin/topic_filter.h"

#include "base/java_pattern.h"
#include "base/text.h"

#include <algorithm>
#include <re2/re2.h>

namespace beck::client {

Result<TopicFilter> TopicFilter::pattern(std::string_view text) {
  std::string regex(trim(text));
  std::ranges::replace(regex, ',', '|');
  std::erase(regex, ' ');
  regex.erase(0, regex.find_first_not_of("\"'"));
  regex.erase(regex.find_last_not_of("\"'") + 1);

  TopicFilter filter;
  filter.text_ = text;
  BECK_ASSIGN(filter.pattern_, compile_java_pattern(regex));
  return filter;
}

TopicFilter TopicFilter::exactly(std::string name) {
  TopicFilter filter;
  filter.text_ = std::move(name);
  filter.is_literal_ = true;
  return filter;
}

bool TopicFilter::matches(std::string_view topic) const {
  if (is_literal_) {
    return topic == text_;
  }
  return !pattern_ || RE2::FullMatch({topic.data(), topic.size()}, *pattern_);
}

std::optional<std::string> fault_in_regex(const std::string& regex) {
  const RE2 compiled(regex, RE2::Quiet);
  switch (compiled.error_code()) {
  case RE2::NoError:
    return std::nullopt;
  case RE2::ErrorMissingBracket:
    return "missing closing ]";
  case RE2::ErrorMissingParen:
    return "missing closing )";
  case RE2::ErrorTrailingBackslash:
    return "trailing backslash at end of expression";
  case RE2::ErrorRepeatArgument:
    return "missing argument to repetition operator";
  case RE2::ErrorRepeatSize:
    return "invalid repeat count";
  case RE2::ErrorRepeatOp:
    return "invalid nested repetition operator";
  case RE2::ErrorBadPerlOp:
    return "invalid or unsupported Perl syntax";
  default:
    return compiled.error().substr(0, compiled.error().find(':'));
  }
}

} // namespace beck::client
