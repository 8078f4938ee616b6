#include "client/consumer/subscription.h"

#include "base/java_pattern.h"
#include "protocol/topic_name.h"

#include <algorithm>
#include <re2/re2.h>

namespace beck::client {

Result<TopicPattern> compile_topic_pattern(const std::string& pattern) {
  BECK_ASSIGN(auto compiled, compile_java_pattern(pattern));
  return TopicPattern([compiled = std::move(compiled)](std::string_view topic) {
    return RE2::FullMatch({topic.data(), topic.size()}, *compiled);
  });
}

bool Subscription::includes(const std::string& topic, bool is_internal,
                            bool excludes_internal) const {
  const bool is_hidden =
      excludes_internal && (is_internal || topic == protocol::copy_progress_topic);
  return std::ranges::count(topics, topic) > 0 || (pattern && !is_hidden && pattern(topic));
}

std::set<std::string> Subscription::resolve(const MetadataTracker::Topics& known,
                                            bool excludes_internal) const {
  std::set<std::string> names(topics.begin(), topics.end());
  if (pattern) {
    for (const auto& [name, topic] : known) {
      if (includes(name, topic.is_internal, excludes_internal)) {
        names.insert(name);
      }
    }
  }
  return names;
}

} // namespace beck::client
