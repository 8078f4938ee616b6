#include "coordinator/group/group_coordinator.h"

#include "protocol/topic_name.h"
#include "replica/cluster_view.h"

namespace beck::coordinator {

GroupCoordinator::GroupCoordinator(const config::BrokerSettings& settings, net::EventLoop& loop,
                                   Executor& worker)
    : runtime_(
          protocol::offsets_topic,
          [limits = GroupLimits::from(settings)] { return std::make_unique<GroupShard>(limits); },
          settings.get(config::key::offsets_commit_timeout_ms), loop, worker) {}

void GroupCoordinator::follow(const replica::ClusterView& earlier,
                              std::shared_ptr<const replica::ClusterView> view) {
  std::map<std::string, Uuid> deleted;
  view->image->topic_names.for_each_change(
      earlier.image->topic_names,
      [&](Uuid id, const std::string* before, const std::string* after) {
        if (after == nullptr) {
          deleted[*before] = id;
        }
      });
  runtime_.follow(std::move(view));
  if (!deleted.empty()) {
    runtime_.submit_to_all([deleted] {
      return [deleted](const Result<Runtime::Context>& shard) {
        if (shard) {
          static_cast<GroupShard&>(shard->machine).forget_topics(deleted, shard->effects);
        }
      };
    });
  }
}

void GroupCoordinator::commit_in_transaction(
    const Runtime::Writer& writer, protocol::OffsetCommitRequest request,
    Callback<void(Result<protocol::OffsetCommitResponse>)> done) {
  std::string id = request.group_id;
  runtime_.submit(std::move(id), writer,
                  [request = std::move(request),
                   responder = Responder<protocol::OffsetCommitResponse>(std::move(done))](
                      const Result<Runtime::Context>& shard, const Status& is_open) mutable {
                    if (!shard) {
                      responder.fail(shard.error());
                      return;
                    }
                    auto& groups = static_cast<GroupShard&>(shard->machine);
                    shard->effects.reply(
                        responder, is_open ? groups.commit_in_transaction(request, shard->effects)
                                           : is_open.error());
                  });
}

void GroupCoordinator::list(protocol::ListGroupsRequest request,
                            Callback<void(Result<Listed>)> on_shard, Task done) {
  runtime_.ask_all<Listed>(
      [request = std::move(request)](StateMachine& shard) {
        return static_cast<GroupShard&>(shard).list(request);
      },
      std::move(on_shard), std::move(done));
}

} // namespace beck::coordinator
