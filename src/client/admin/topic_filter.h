#pragma once

#include "base/result.h"

#include <memory>
#include <vector>

namespace re2 {
class RE2;
}

namespace beck::client {

/// A choice of topics by their whole names.
class TopicFilter {
public:
  /// Every topic.
  TopicFilter() = default;

  /// A regular expression as Kafka's tools take it: commas separate alternatives, and spaces and
  /// surrounding quotes are dropped. The syntax is RE2's.
  static Result<TopicFilter> pattern(std::string_view text);
  static TopicFilter exactly(std::string name);

  bool matches(std::string_view topic) const;
  /// As it was given.
  const std::string& text() const { return text_; }

private:
  std::string text_;
  bool is_literal_ = false;
  std::shared_ptr<const re2::RE2> pattern_;
};

/// What is wrong with a regular expression, in the words of Kafka's RE2/J, or nothing.
std::optional<std::string> fault_in_regex(const std::string& regex);

} // namespace beck::client
