#include "coordinator/group/group_shard.h"
#include "inspect/check/examination.h"
#include "inspect/stored_shard.h"
#include "protocol/topic_name.h"

#include <algorithm>

// A group whose offset is beyond its partition's end passes over the records that come next.

namespace beck::inspect {
namespace {

/// A follower may be behind what consumers have read from its leader.
bool has_all_records(const Replica& replica) {
  return Survey::is_assigned(replica) &&
         (!replica.is_replicated() || replica.state->leader == replica.directory->node_id());
}

class GroupCheck {
public:
  explicit GroupCheck(Examination& examination) : examination_(examination) {
    for (const PartitionCheck& check : examination.partitions) {
      repaired_ends_[check.replica.name] = check.end_offset;
    }
  }

  void check_shard(const Replica& replica) {
    coordinator::GroupShard shard({});
    // Damage in it is a finding of its own.
    if (auto log = StoredLog::open(examination_.survey, replica);
        !log || !replay_shard(*log, shard)) {
      return;
    }
    for (const auto& group : shard.list({})) {
      for (const auto& topic : shard.fetch({.group_id = group.group_id, .topics = std::nullopt})) {
        for (const auto& partition : topic.partitions) {
          check_offset(group.group_id, {topic.name, partition.partition_index},
                       partition.committed_offset);
        }
      }
    }
  }

private:
  /// A running broker's log grows, so it is looked at again, after the offset was read.
  Offset end_of(const Replica& replica, Offset wanted) {
    const auto [end, is_new] = ends_.try_emplace(replica.name, wanted);
    if (is_new || (replica.directory->is_in_use && end->second < wanted)) {
      const auto log = StoredLog::open(examination_.survey, replica);
      end->second = log ? log->end_offset() : Offset(INT64_MAX);
    }
    return end->second;
  }

  void check_offset(const std::string& group, const TopicPartition& name, Offset offset) {
    const auto copies =
        std::ranges::equal_range(examination_.survey.replicas, name, {}, &Replica::name);
    if (copies.empty() || !has_all_records(copies.front())) {
      return;
    }
    const Offset end = end_of(copies.front(), offset);
    if (offset <= end) {
      return;
    }
    Finding finding{.file = copies.front().path,
                    .problem = fmt::format("group '{}' is at offset {}, and the log ends at {}",
                                           group, offset, end),
                    .remedy = "skip the lost offsets, so that the group misses no new record"};
    if (offset > repaired_ends_[name]) {
      finding.outcome = Finding::Outcome::left;
      finding.remedy =
          fmt::format("before more is produced, or the group passes over it, run 'beck "
                      "consumer-groups reset-offsets GROUP --topic {}:{} --to-offset {} "
                      "--execute'",
                      name.topic, name.partition, end);
    }
    examination_.findings.push_back(std::move(finding));
  }

  Examination& examination_;
  std::map<TopicPartition, Offset> ends_;
  std::map<TopicPartition, Offset> repaired_ends_;
};

} // namespace

void check_group_offsets(Examination& examination) {
  GroupCheck check(examination);
  for (const Replica& replica : examination.survey.replicas) {
    if (replica.name.topic == protocol::offsets_topic && Survey::is_assigned(replica)) {
      check.check_shard(replica);
    }
  }
}

} // namespace beck::inspect
