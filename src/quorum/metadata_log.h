#pragma once

#include "quorum/batches.h"
#include "storage/data_directory.h"

// The files of __cluster_metadata, as a voter and an observer both keep them.

namespace beck::quorum {

struct SnapshotLimits {
  /// Of the log after the latest snapshot.
  int64_t max_bytes = 0;
  /// 0 is none.
  int64_t max_interval_ms = 0;

  static SnapshotLimits from(const config::BrokerSettings& settings);

  /// Whether a snapshot is due, `log_bytes` and `age_ms` after one of `snapshot_bytes`.
  bool is_due(int64_t snapshot_bytes, int64_t log_bytes, int64_t age_ms) const;
};

std::string log_directory(const std::string& data_directory);

/// Creates the log if it is missing.
Result<std::unique_ptr<storage::Log>> open_metadata_log(storage::DataDirectory& data_directory,
                                                        const storage::LogHints& hints);

/// Reads the batches from `start` to `end`, which must follow on without a gap, and returns their
/// size.
Result<int64_t> replay_log(const storage::Log& log, Offset start, Offset end,
                           Membership& membership, const ValueVisitor& on_value);

/// Lets go of the log and the snapshots before `offset`. What it returns removes their files.
Task trim_log(storage::Log& log, Offset offset);

} // namespace beck::quorum
