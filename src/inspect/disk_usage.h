#pragma once

#include "inspect/open_transactions.h"

namespace beck::inspect {

/// Why some bytes are still on the disk.
struct SpaceReason {
  /// A word for programs, such as "future_timestamp".
  std::string_view kind;
  int64_t bytes = 0;
  std::string explanation;
  /// The one that blocks compaction.
  std::optional<OpenTransaction> transaction;
};

/// A partition's directory, or something else at the top of a data directory.
struct SpaceUse {
  std::string path;
  /// Unset for what is no live partition.
  std::optional<TopicPartition> partition;
  /// The blocks that its files take, which for a preallocated index are few.
  int64_t bytes = 0;
  /// The length of its segments.
  int64_t log_bytes = 0;
  int64_t segment_count = 0;
  std::vector<SpaceReason> reasons;
};

/// Applies the broker's own rules of retention and compaction. `fixed` is what the broker is
/// started with.
Result<std::vector<SpaceUse>> measure_disk_usage(const Survey& survey, const Properties& fixed,
                                                 int64_t now_ms);

} // namespace beck::inspect
