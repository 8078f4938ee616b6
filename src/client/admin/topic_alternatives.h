#pragma once

#include "base/callback.h"

#include <set>
#include <string>

namespace beck::client {

/// A pattern of topics, parted into plain names and the rest. In "prod.orders,test-.*" the dot of
/// the first alternative is meant as a dot, and must not match "prod-orders" too.
struct TopicAlternatives {
  std::set<std::string> names;
  /// The other alternatives, as one pattern. Empty if there are none.
  std::string pattern;

  /// `text` is as TopicFilter::pattern() takes it. Only alternatives outside all brackets count.
  static TopicAlternatives of(std::string_view text,
                              const Callback<bool(const std::string&)>& is_name);
};

/// Whether it is a legal name whose dots part words that begin and end with a letter or digit,
/// as in "prod.orders" and not in "shard-.".
bool reads_as_name(std::string_view text);

} // namespace beck::client
