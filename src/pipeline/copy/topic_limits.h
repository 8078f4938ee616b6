#pragma once

#include "client/admin/topic_defaults.h"
#include "client/admin/topics.h"
#include "pipeline/copy/source_topics.h"

// What a topic's settings mean for the records that are copied into it. It has no I/O.

namespace beck::pipeline {

/// Which records a topic accepts and keeps.
struct TopicLimits {
  static constexpr int64_t none = INT64_MAX;

  int64_t retention_ms = none;
  int64_t retention_bytes = none;
  bool compacts = false;
  int64_t tombstone_retention_ms = none;
  int64_t max_message_bytes = none;
  /// How far a timestamp may be before and after the broker's clock.
  int64_t max_age_ms = none;
  int64_t max_lead_ms = none;
  bool replaces_timestamps = false;

  /// Kafka's defaults stand in for the settings that are missing.
  static TopicLimits of(const Properties& settings);

  /// What to tell a user who reads on in this topic after a pause, if compaction has had the time
  /// to remove a tombstone unseen.
  std::optional<std::string> missed_tombstones(std::string_view topic, int64_t pause_ms) const;
};

struct PlannedTopic {
  client::NewTopic topic;
  /// The source's settings that it lacks, and why: "a=b, which ...".
  std::vector<std::string> left_out;
};

/// A topic that accepts and keeps what the source does, in a cluster of so many brokers. `changes`
/// go before the source's settings.
PlannedTopic plan_topic(std::string name, int32_t partitions, const client::TopicSettings& source,
                        const client::TopicDefaults& defaults, size_t broker_count,
                        const Properties& changes);

} // namespace beck::pipeline
