#include "coordinator/group/group_coordinator.h"

#include "protocol/topic_name.h"

namespace beck::coordinator {

GroupCoordinator::GroupCoordinator(const config::BrokerSettings& settings, net::EventLoop& loop,
                                   Executor& worker)
    : runtime_(
          protocol::offsets_topic,
          [limits = GroupLimits::from(settings)] { return std::make_unique<GroupShard>(limits); },
          settings.number("offsets.commit.timeout.ms"), loop, worker) {}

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
      return [deleted](StateMachine& shard, Effects& effects) {
        static_cast<GroupShard&>(shard).forget_topics(deleted, effects);
      };
    });
  }
}

void GroupCoordinator::commit_in_transaction(
    const Runtime::Writer& writer, protocol::OffsetCommitRequest request,
    Callback<void(Result<protocol::OffsetCommitResponse>)> done) {
  std::string id = request.group_id;
  runtime_.submit(
      std::move(id), writer,
      [request = std::move(request),
       responder = Responder<protocol::OffsetCommitResponse>(std::move(done))](
          StateMachine& machine, Effects& effects, const Status& admitted) mutable {
        effects.reply(responder, admitted ? static_cast<GroupShard&>(machine).commit_in_transaction(
                                                request, effects)
                                          : admitted.error());
      });
}

void GroupCoordinator::list(protocol::ListGroupsRequest request,
                            Callback<void(Result<Listed>)> on_shard) {
  runtime_.ask_all<Listed>(
      [request = std::move(request)](StateMachine& shard) {
        return static_cast<GroupShard&>(shard).list(request);
      },
      std::move(on_shard));
}

} // namespace beck::coordinator
