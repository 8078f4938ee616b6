#include "broker/share/share_states.h"

#include "coordinator/group/group_coordinator.h"
#include "coordinator/share/share_delivery.h"

namespace beck::broker {

using namespace coordinator;

namespace {

using Done = Callback<void(const Status&)>;

/// Calls `change(key, done)` for each partition and, if all succeed, `finish` on the group.
void change_states(Services& services, std::string group, PartitionSet partitions,
                   Callback<void(const ShareKey&, ShareCoordinator::Done)> change,
                   Callback<void(ShareGroup&, Effects&)> finish, Done done) {
  struct Progress {
    std::string group;
    size_t left = 0;
    Callback<void(ShareGroup&, Effects&)> finish;
    Done done;
    Status outcome;
  };
  if (partitions.empty()) {
    done({});
    return;
  }
  const auto progress = std::make_shared<Progress>(
      Progress{std::move(group), partitions.size(), std::move(finish), std::move(done)});
  const auto tell_group = [&services, progress] {
    services.groups.run<bool>(
        progress->group,
        [progress](GroupShard& shard, Effects& effects) -> Result<bool> {
          BECK_ASSIGN(ShareGroup* const share, shard.share_group(progress->group));
          progress->finish(*share, effects);
          return true;
        },
        [progress](const Result<bool>& told) { progress->done(told ? Status() : told.error()); });
  };
  with_internal_topic(
      services, protocol::share_state_topic,
      [&services, progress, tell_group, partitions = std::move(partitions),
       change = std::move(change)] {
        for (const PartitionId& partition : partitions) {
          const ShareKey key{progress->group, partition};
          change(key, [&services, progress, tell_group, key](const Result<ShareState>& changed) {
            if (changed) {
              services.share_delivery.forget(key);
            } else {
              progress->outcome = changed.error();
            }
            if (--progress->left == 0) {
              progress->outcome ? tell_group() : progress->done(progress->outcome);
            }
          });
        }
      });
}

} // namespace

void initialize_share_states(Services& services, std::string group, Initialization wanted,
                             Done done) {
  PartitionSet partitions;
  for (const auto& [partition, offset] : wanted.start_offsets) {
    partitions.insert(partition);
  }
  const auto shared = std::make_shared<Initialization>(std::move(wanted));
  change_states(
      services, std::move(group), std::move(partitions),
      [&services, shared](const ShareKey& key, ShareCoordinator::Done changed) {
        services.share_persister.initialize(
            key, shared->state_epoch, shared->start_offsets.at(key.partition), std::move(changed));
      },
      [shared](ShareGroup& share, Effects& effects) {
        share.finish_initializing(*shared, effects);
      },
      std::move(done));
}

void delete_share_states(Services& services, std::string group, PartitionSet partitions,
                         Done done) {
  std::set<Uuid> topics;
  for (const PartitionId& partition : partitions) {
    topics.insert(partition.topic);
  }
  change_states(
      services, std::move(group), std::move(partitions),
      [&services](const ShareKey& key, ShareCoordinator::Done changed) {
        services.share_persister.remove(key, std::move(changed));
      },
      [topics](ShareGroup& share, Effects& effects) { share.finish_deleting(topics, effects); },
      std::move(done));
}

} // namespace beck::broker
