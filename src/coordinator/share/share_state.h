#pragma once

#include "coordinator/cluster_context.h"
#include "protocol/api/write_share_group_state.h"
#include "protocol/records/share_state_records.h"

namespace beck::coordinator {

/// One partition as one share group sees it.
struct ShareKey {
  std::string group;
  PartitionId partition;

  /// What decides its shard, and what FindCoordinator takes.
  std::string to_string() const {
    return fmt::format("{}:{}:{}", group, partition.topic.to_string(), partition.index);
  }
  auto operator<=>(const ShareKey&) const = default;
};

/// Every record before the start offset is done with. The batches, in order and apart, tell of
/// later ones; a record in none has not been delivered. An unset start is yet to be chosen.
using ShareState = protocol::ShareSnapshotValue;

/// What has changed, with the epochs of the state and of the partition's leader.
using ShareUpdate = protocol::WriteShareGroupStateRequest::Partition;

/// The batches from `start` on, in order and apart. Where they overlap, the one that has come
/// further counts, whichever was written later.
std::vector<protocol::StateBatch> combine(std::vector<protocol::StateBatch> batches, Offset start);

} // namespace beck::coordinator
