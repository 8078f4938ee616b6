#include "controller/placement.h"

#include <algorithm>
#include <set>

namespace beck::controller {
namespace {

/// Kafka's id for "whichever directory the broker picks".
constexpr Uuid unassigned_directory{0, 1};

} // namespace

Result<Placement> place_partitions(const metadata::ClusterImage& image, int64_t count,
                                   int64_t replication_factor, uint64_t seed) {
  std::vector<NodeId> active;
  for (const auto& [id, broker] : image.brokers) {
    if (image.is_active(id)) {
      active.push_back(id);
    }
  }
  if (replication_factor < 1 || replication_factor > std::ssize(active)) {
    return failure(ErrorCode::invalid_replication_factor,
                   "the replication factor {} must be from 1 to the number of brokers, {}",
                   replication_factor, active.size());
  }
  Placement placement(count);
  size_t leader = seed % active.size();
  for (std::vector<NodeId>& replicas : placement) {
    for (int64_t i = 0; i < replication_factor; ++i) {
      replicas.push_back(active[(leader + i) % active.size()]);
    }
    ++leader;
  }
  return placement;
}

Status check_placement(const metadata::ClusterImage& image, const Placement& placement,
                       size_t replication_factor) {
  constexpr ErrorCode code = ErrorCode::invalid_replica_assignment;
  for (const std::vector<NodeId>& replicas : placement) {
    std::set<NodeId> seen;
    for (const NodeId id : replicas) {
      if (!image.brokers.contains(id)) {
        return failure(code, "the assignment names broker {}, which is not registered", id);
      }
      if (!seen.insert(id).second) {
        return failure(code, "the assignment names broker {} twice for one partition", id);
      }
    }
    if (replicas.size() != replication_factor) {
      return failure(code, "the assignment gives one partition {} replicas and another {}",
                     replication_factor, replicas.size());
    }
    if (std::ranges::none_of(replicas, [&](NodeId id) { return image.is_active(id); })) {
      return failure(code, "the assignment gives a partition no broker that is running");
    }
  }
  return {};
}

void add_partition_records(const metadata::ClusterImage& image, Uuid topic_id, int32_t first_index,
                           const Placement& placement, Records& records) {
  for (const std::vector<NodeId>& replicas : placement) {
    protocol::PartitionRecord record{.partition_id = first_index++,
                                     .topic_id = topic_id,
                                     .replicas = replicas,
                                     .leader_epoch = LeaderEpoch(0),
                                     .partition_epoch = 0};
    for (const NodeId id : replicas) {
      if (image.is_active(id)) {
        record.isr.push_back(id);
      }
      const std::vector<Uuid>& directories = image.brokers.at(id).log_dirs;
      record.directories.push_back(directories.size() == 1 ? directories[0] : unassigned_directory);
    }
    record.leader = record.isr.front();
    records.emplace_back(std::move(record));
  }
}

} // namespace beck::controller
