#pragma once

#include "client/admin/configs.h"
#include "client/admin/log_ranges.h"
#include "config/log_config.h"

// What a change of settings lets retention and compaction remove.

namespace beck::client {

/// The ways in which a topic's new settings keep less than its old ones.
struct RetentionReduction {
  /// The new limits, each only if it is lower or newly in force.
  std::optional<int64_t> retention_ms;
  std::optional<int64_t> retention_bytes;
  /// Compaction is new, or may remove records or tombstones sooner.
  bool compacts_more = false;
  /// "retention.ms from 7d to 1h". None if the topic keeps as much as before.
  std::vector<std::string> changes;

  static RetentionReduction between(const config::LogConfig& before,
                                    const config::LogConfig& after);
};

struct RetentionLoss {
  RetentionReduction reduction;
  /// How many of the records that the topic has now may go.
  OffsetCount records;
};

/// By the topic's name.
using RetentionLosses = std::map<std::string, RetentionLoss>;

/// Each topic that would keep less after all these changes to topics, brokers and the defaults of
/// all brokers. It asks nothing if the changes have no bearing on retention.
Result<RetentionLosses> find_retention_losses(Admin& admin, ChangesByResource changes);

} // namespace beck::client
