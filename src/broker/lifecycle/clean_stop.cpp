#include "broker/lifecycle/clean_stop.h"

#include "replica/partition.h"
#include "storage/file_names.h"

namespace beck::broker {
namespace {

/// A clean stop leaves each log's end as its recovery point. Opening the directory has already
/// warned of a file that is damaged.
storage::OffsetCheckpoint recovery_points_in(const storage::DataDirectory& directory) {
  const auto text = directory.file_system().read_file(
      fmt::format("{}/{}", directory.path(), storage::recovery_points_name));
  const auto offsets = storage::parse_offset_checkpoint(text ? *text : "");
  return offsets ? *offsets : storage::OffsetCheckpoint();
}

} // namespace

CleanStop::CleanStop(const storage::DataDirectories& directories)
    : was_clean_(directories.previous_broker_epoch().is_set()) {
  if (!was_clean_) {
    return;
  }
  for (const TopicPartition& name : directories.partitions()) {
    ends_[name] = Offset();
  }
  for (const auto& directory : directories.for_partitions()) {
    for (const auto& [name, offset] : recovery_points_in(*directory)) {
      if (const auto found = ends_.find(name); found != ends_.end()) {
        found->second = std::max(found->second, offset);
      }
    }
  }
}

Status CleanStop::check(const replica::ClusterView& view, NodeId self) const {
  Status outcome;
  replica::for_each_partition(view.topics, [&](replica::Partition& partition) {
    const TopicPartition& name = partition.name();
    const metadata::PartitionState& state =
        view.image->topics.find(name.topic)->partitions[name.partition];
    const bool counts_as_complete =
        metadata::has(state.in_sync, self) || metadata::has(state.eligible_leaders, self);
    if (!was_clean_ || !outcome || !counts_as_complete || state.replicas.size() == 1) {
      return;
    }
    const auto before = ends_.find(name);
    const auto progress = partition.progress();
    if (before == ends_.end()) {
      outcome = failure("the folder of {} is missing", name);
    } else if (!before->second.is_set()) {
      outcome = failure("{} has no row for {}", storage::recovery_points_name, name);
    } else if (partition.has_hole()) {
      outcome = failure("a segment of {} is missing", name);
    } else if (progress && progress->end_offset < before->second) {
      outcome = failure("{} ended at offset {}, and now ends at {}", name, before->second,
                        progress->end_offset);
    }
  });
  return outcome;
}

} // namespace beck::broker
