#include "coordinator/share/share_coordinator.h"

#include "coordinator/share/share_shard.h"
#include "protocol/topic_name.h"
#include "replica/cluster_view.h"

namespace beck::coordinator {

ShareCoordinator::ShareCoordinator(const config::BrokerSettings& settings, net::EventLoop& loop,
                                   Executor& worker)
    : runtime_(
          protocol::share_state_topic,
          [limits =
               ShareShard::Limits{
                   settings.get(
                       config::key::share_coordinator_snapshot_update_records_per_snapshot),
                   settings.get(config::key::share_coordinator_state_topic_prune_interval_ms)}] {
            return std::make_unique<ShareShard>(limits);
          },
          settings.get(config::key::share_coordinator_write_timeout_ms), loop, worker) {}

void ShareCoordinator::follow(const replica::ClusterView& earlier,
                              std::shared_ptr<const replica::ClusterView> view) {
  std::set<Uuid> deleted;
  view->image->topic_names.for_each_change(earlier.image->topic_names,
                                           [&](Uuid id, const auto*, const auto* after) {
                                             if (after == nullptr) {
                                               deleted.insert(id);
                                             }
                                           });
  runtime_.follow(std::move(view));
  if (!deleted.empty()) {
    runtime_.submit_to_all([deleted] {
      return [deleted](const Result<Runtime::Context>& shard) {
        if (shard) {
          static_cast<ShareShard&>(shard->machine).forget_topics(deleted, shard->effects);
        }
      };
    });
  }
}

template <class Method, class... Args>
void ShareCoordinator::run(const ShareKey& key, Done done, Method method, Args... args) {
  auto operate = [key, method, ... args = std::move(args)](const Runtime::Context& shard,
                                                           Responder<ShareState> responder) {
    Effects& effects = shard.effects;
    effects.is_revocable = effects.confirms_leadership = true;
    effects.reply(responder,
                  (static_cast<ShareShard&>(shard.machine).*method)(key, args..., effects));
  };
  runtime_.submit(key.to_string(),
                  Runtime::answering(Responder<ShareState>(std::move(done)), std::move(operate)));
}

void ShareCoordinator::initialize(const ShareKey& key, int32_t state_epoch, Offset start,
                                  Done done) {
  run(key, std::move(done), &ShareShard::initialize, state_epoch, start);
}

void ShareCoordinator::read_state(const ShareKey& key, LeaderEpoch leader_epoch, Done done) {
  run(key, std::move(done), &ShareShard::read_state, leader_epoch);
}

void ShareCoordinator::update(const ShareKey& key, ShareUpdate update, Done done) {
  run(key, std::move(done), &ShareShard::update, std::move(update));
}

void ShareCoordinator::summarise(const ShareKey& key, Done done) {
  run(key, std::move(done), &ShareShard::summarise);
}

void ShareCoordinator::remove(const ShareKey& key, Done done) {
  run(key, std::move(done), &ShareShard::remove);
}

} // namespace beck::coordinator
