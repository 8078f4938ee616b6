#pragma once

#include "client/consumer/fetcher.h"

namespace beck::client {

/// Whether a topic's whole name matches.
using TopicPattern = Callback<bool(std::string_view topic)>;

/// The syntax is RE2's, which is Java's without back-references and look-around.
Result<TopicPattern> compile_topic_pattern(const std::string& pattern);

/// What a consumer reads.
struct Subscription {
  /// Names, a pattern, or both.
  std::vector<std::string> topics;
  TopicPattern pattern;
  /// For a consumer without a group: one partition of each topic instead of all.
  std::optional<int32_t> partition;
  Bounds bounds;
  /// Null for all records. It outlives the consumer.
  RecordSelector* selector = nullptr;

  /// Whether it names this topic, or its pattern matches it.
  bool includes(const std::string& topic, bool is_internal, bool excludes_internal) const;
  /// The topics meant, given those that exist. Named ones count even if they are missing.
  std::set<std::string> resolve(const MetadataTracker::Topics& known, bool excludes_internal) const;
};

} // namespace beck::client
