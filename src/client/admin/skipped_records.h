#pragma once

#include "client/admin/leaders.h"

namespace beck::client {

/// What a reader passes over that starts at the end.
struct SkippedRecords {
  /// In offsets, so transaction markers and compacted records count too.
  int64_t count = 0;
  /// As --topic takes them: "orders", or "orders:0,2" if only some of its partitions are meant.
  std::vector<std::string> topics;
};

/// For the partitions of `topics` that `starts_at_end` accepts.
Result<SkippedRecords>
count_skipped_records(Admin& admin, const Topics& topics,
                      const Callback<bool(const TopicPartition&)>& starts_at_end);

} // namespace beck::client
