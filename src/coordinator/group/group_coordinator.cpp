#include "coordinator/group/group_coordinator.h"

#include "protocol/topic_name.h"

namespace beck::coordinator {

GroupCoordinator::GroupCoordinator(const GroupLimits& limits, net::EventLoop& loop,
                                   Executor& worker)
    : runtime_(
          protocol::offsets_topic, [limits] { return std::make_unique<GroupShard>(limits); }, loop,
          worker) {}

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
    runtime_.submit_to_all([deleted](StateMachine& shard, Effects& effects) {
      static_cast<GroupShard&>(shard).forget_topics(deleted, effects);
    });
  }
}

void GroupCoordinator::commit_in_transaction(
    int32_t shard, const Runtime::Writer& writer, protocol::OffsetCommitRequest request,
    Callback<void(Result<protocol::OffsetCommitResponse>)> done) {
  runtime_.submit(
      shard, writer,
      [request = std::move(request),
       responder = Responder<protocol::OffsetCommitResponse>(std::move(done))](
          StateMachine& machine, Effects& effects, const Status& admitted) mutable {
        effects.reply(responder, admitted ? static_cast<GroupShard&>(machine).commit_in_transaction(
                                                request, effects)
                                          : admitted.error());
      });
}

void GroupCoordinator::list(
    protocol::ListGroupsRequest request,
    Callback<void(std::vector<protocol::ListGroupsResponse::ListedGroup>)> on_groups) {
  const auto shared = std::make_shared<decltype(on_groups)>(std::move(on_groups));
  runtime_.submit_to_all(
      [request = std::move(request), shared](StateMachine& shard, Effects& effects) {
        effects.replies.emplace_back(
            [shared, groups = static_cast<GroupShard&>(shard).list(request)]() mutable {
              (*shared)(std::move(groups));
            });
      });
}

} // namespace beck::coordinator
