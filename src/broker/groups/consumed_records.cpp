#include "broker/groups/consumed_records.h"

#include "base/join.h"
#include "replica/cluster_view.h"
#include "replica/partition.h"

namespace beck::broker {

void after_syncing_consumed(const replica::ClusterView& view,
                            const protocol::OffsetCommitRequest& offsets, Task commit) {
  std::vector<replica::Partition*> unsynced;
  for (const auto& topic : offsets.topics) {
    for (const auto& partition : topic.partitions) {
      const auto hosted = view.find(topic.name, partition.partition_index);
      if (hosted && hosted->partition->require_flush(partition.committed_offset)) {
        unsynced.push_back(hosted->partition);
      }
    }
  }
  if (unsynced.empty()) {
    commit();
    return;
  }
  const Join flushes(std::move(commit));
  for (replica::Partition* partition : unsynced) {
    partition->await_flush(flushes.part());
  }
  flushes.close();
}

} // namespace beck::broker
