#pragma once

#include "client/admin/log_offsets.h"

// How many offsets partitions hold, for saying what a change is about to remove.

namespace beck::client {

/// Nothing if it is not known.
using OffsetCount = std::optional<int64_t>;

inline OffsetCount sum_of(OffsetCount left, OffsetCount right) {
  return left && right ? OffsetCount(*left + *right) : std::nullopt;
}

/// Unset if the partition's leader did not tell.
struct LogRange {
  Offset start;
  Offset end;

  /// How many of its offsets are lower than `offset`. An unset one stands for the end.
  OffsetCount size_before(Offset offset) const {
    if (!start.is_set() || !end.is_set()) {
      return std::nullopt;
    }
    return std::max<int64_t>((offset.is_set() ? std::min(offset, end) : end) - start, 0);
  }
  OffsetCount size() const { return size_before(end); }
};

using LogRanges = std::map<TopicPartition, LogRange>;

/// An entry for each of `partitions`, asked for as by list_all_offsets().
Result<LogRanges> list_log_ranges(Admin& admin, const Partitions& partitions);

/// An entry for each of `partitions`, asked for as by peek_offsets().
LogRanges peek_log_ranges(Admin& admin, const Topics& topics, const Partitions& partitions);

} // namespace beck::client
