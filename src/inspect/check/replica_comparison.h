#pragma once

#include "inspect/check/examination.h"

// Holding the copies of a partition that different nodes have against each other.
//
// Two replicas must have the same batches, byte for byte, from the later of their starts to the
// earlier of their ends; where segments begin does not matter. There are two exceptions:
// - Past either's checkpointed high watermark, the first batch whose leader epochs differ begins an
//   uncommitted tail, which a follower cuts. The comparison ends there.
// - Each replica is compacted on its own, so of such a log only what both still have must agree.

namespace beck::inspect {

/// The paths of each node, in the order of the nodes' ids. They must be of one cluster.
Result<std::vector<std::vector<std::string>>> group_by_node(const std::vector<std::string>& paths);

struct ComparisonTotals {
  int64_t partition_count = 0;
  /// Counted once for each pair of replicas.
  int64_t batch_count = 0;
};

/// Compares each pair of replicas, as far as both are sound, and adds the first place where they
/// differ to the findings of the first. `on_progress` gets the bytes done and to do.
ComparisonTotals compare_replicas(std::span<Examination> nodes,
                                  const Callback<void(int64_t, int64_t)>& on_progress);

} // namespace beck::inspect
