#include "broker/share/group_states.h"

#include "base/join.h"
#include "broker/auto_creation.h"
#include "broker/coordinators.h"
#include "protocol/topic_name.h"

namespace beck::broker {

using namespace coordinator;

void ShareGroupStates::change_all(std::string group, PartitionSet partitions, Change change,
                                  Finish finish, Done done) {
  if (partitions.empty()) {
    done({});
    return;
  }
  const auto outcome = std::make_shared<Status>();
  const Join changes(
      [this, group, outcome, finish = std::move(finish), done = std::move(done)]() mutable {
        *outcome ? tell_group(group, std::move(finish), std::move(done)) : done(*outcome);
      });
  auto start = [this, changes, outcome, group = std::move(group),
                partitions = std::move(partitions), change = std::move(change)] {
    for (const PartitionId& partition : partitions) {
      const ShareKey key{group, partition};
      change(key, changes.part([this, outcome, key](const Result<ShareState>& changed) {
        if (changed) {
          coordinators_.share_sessions.forget(key);
        } else {
          *outcome = changed.error();
        }
      }));
    }
    changes.close();
  };
  auto_creation_.with_internal_topic(protocol::share_state_topic, std::move(start));
}

void ShareGroupStates::tell_group(const std::string& group, Finish finish, Done done) {
  coordinators_.groups.run<bool>(
      group,
      [group, finish = std::move(finish)](GroupShard& shard, Effects& effects) -> Result<bool> {
        BECK_ASSIGN(ShareGroup* const share, shard.share_group(group));
        finish(*share, effects);
        return true;
      },
      [done = std::move(done)](const Result<bool>& told) { done(told ? Status() : told.error()); });
}

void ShareGroupStates::initialize(std::string group, Initialization wanted, Done done) {
  PartitionSet partitions;
  for (const auto& [partition, offset] : wanted.start_offsets) {
    partitions.insert(partition);
  }
  const auto shared = std::make_shared<Initialization>(std::move(wanted));
  change_all(
      std::move(group), std::move(partitions),
      [this, shared](const ShareKey& key, ShareCoordinator::Done changed) {
        coordinators_.share_persister.initialize(
            key, shared->state_epoch, shared->start_offsets.at(key.partition), std::move(changed));
      },
      [shared](ShareGroup& share, Effects& effects) {
        share.finish_initializing(*shared, effects);
      },
      std::move(done));
}

void ShareGroupStates::remove(std::string group, PartitionSet partitions, Done done) {
  std::set<Uuid> topics;
  for (const PartitionId& partition : partitions) {
    topics.insert(partition.topic);
  }
  change_all(
      std::move(group), std::move(partitions),
      [this](const ShareKey& key, ShareCoordinator::Done changed) {
        coordinators_.share_persister.remove(key, std::move(changed));
      },
      [topics](ShareGroup& share, Effects& effects) { share.finish_deleting(topics, effects); },
      std::move(done));
}

} // namespace beck::broker
