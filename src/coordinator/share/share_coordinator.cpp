#include "coordinator/share/share_coordinator.h"

#include "coordinator/share/share_shard.h"
#include "protocol/topic_name.h"

namespace beck::coordinator {

ShareCoordinator::ShareCoordinator(const config::BrokerSettings& settings, net::EventLoop& loop,
                                   Executor& worker)
    : runtime_(
          protocol::share_state_topic,
          [limits =
               ShareShard::Limits{
                   settings.number("share.coordinator.snapshot.update.records.per.snapshot"),
                   settings.number("share.coordinator.state.topic.prune.interval.ms")}] {
            return std::make_unique<ShareShard>(limits);
          },
          settings.number("share.coordinator.write.timeout.ms"), loop, worker) {}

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
      return [deleted](StateMachine& shard, Effects& effects) {
        static_cast<ShareShard&>(shard).forget_topics(deleted, effects);
      };
    });
  }
}

template <class Method, class... Args>
void ShareCoordinator::run(const ShareKey& key, Done done, Method method, Args... args) {
  runtime_.submit(key.to_string(), [key, method, ... args = std::move(args),
                                    responder = Responder<ShareState>(std::move(done))](
                                       StateMachine& shard, Effects& effects) mutable {
    effects.is_revocable = effects.confirms_leadership = true;
    effects.reply(responder, (static_cast<ShareShard&>(shard).*method)(key, args..., effects));
  });
}

void ShareCoordinator::initialize(const ShareKey& key, int32_t state_epoch, Offset start,
                                  Done done) {
  run(key, std::move(done), &ShareShard::initialize, state_epoch, start);
}

void ShareCoordinator::take_over(const ShareKey& key, LeaderEpoch leader_epoch, Done done) {
  run(key, std::move(done), &ShareShard::take_over, leader_epoch);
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
