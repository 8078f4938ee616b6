#pragma once

#include "client/client_settings.h"
#include "client/group/assignor.h"

namespace beck::client {

/// Where to start in a partition that has no committed offset, or whose position is out of range.
struct OffsetReset {
  enum class Kind : uint8_t { earliest, latest, none, by_duration };
  Kind kind = Kind::latest;
  int64_t duration_ms = 0;

  /// "earliest", "latest", "none", or "by_duration:" and an ISO 8601 duration such as P1DT2H30M.
  static std::optional<OffsetReset> parse(std::string_view text);
};

/// Java's consumer settings, with Java's defaults unless noted.
struct ConsumerSettings {
  ClientSettings client;
  OffsetReset offset_reset;
  bool reads_committed = false;
  bool checks_crcs = true;
  bool may_create_topics = true;
  /// Not one of Java's: see TopicCreation::allowed_with_hint.
  bool hints_at_typos = false;
  /// Nor is this: after an offset that has been deleted, it goes on from the log's start.
  bool keeps_remaining_records = false;
  bool excludes_internal_topics = true;
  int32_t fetch_min_bytes = 1;
  int32_t fetch_max_wait_ms = 500;
  /// For all brokers together, where Java allows 50 MiB from each.
  int32_t fetch_max_bytes = 4 * mebibyte;
  int32_t max_partition_fetch_bytes = mebibyte;

  /// Empty for a consumer that joins no group and commits nothing.
  std::string group_id;
  std::optional<std::string> group_instance_id;
  /// group.protocol=consumer, in which the broker assigns and sets the session's times.
  bool uses_consumer_protocol = false;
  /// Without one, the broker's first.
  std::optional<std::string> remote_assignor;
  /// In order of preference.
  std::vector<Assignor> assignors = {Assignor::range, Assignor::cooperative_sticky};
  int32_t session_timeout_ms = 45'000;
  int32_t heartbeat_interval_ms = 3'000;
  /// Only how long a rebalance waits for this member: a slow one never leaves of its own accord.
  int32_t max_poll_interval_ms = 300'000;
  bool commits = true;
  int32_t auto_commit_interval_ms = 5'000;

  /// Warns of unknown names.
  static Result<ConsumerSettings> parse(const Properties& properties);
};

} // namespace beck::client
