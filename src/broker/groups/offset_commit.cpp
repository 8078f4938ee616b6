#include "protocol/api/offset_commit.h"

#include "broker/groups/consumed_records.h"
#include "broker/groups/offset_topics.h"
#include "broker/groups/services.h"
#include "coordinator/group/group_coordinator.h"
#include "replica/cluster_view.h"

namespace beck::broker {

using namespace protocol;

namespace {

constexpr Version offset_commit_uses_topic_ids_since = 10;

} // namespace

template <> void handle(GroupCall<OffsetCommitRequest> call) {
  const auto view = call.services.view();
  const Version version = call.version();
  const auto request = std::make_shared<OffsetCommitRequest>(std::move(call.request));
  OffsetCommitResponse response;
  filter_existing_partitions(*request, response, [&](OffsetCommitRequest::Topic& topic) {
    response.topics.back().topic_id = topic.topic_id;
    return identify_topic(*view->image, version >= offset_commit_uses_topic_ids_since, topic);
  });
  coordinator::GroupCoordinator& groups = call.services.groups;
  auto answer = [call = std::move(call),
                 response = std::move(response)](const auto& decided) mutable {
    merge_outcomes(response, decided);
    call.reply(response);
  };
  after_syncing_consumed(*view, *request,
                         [&groups, request, version, answer = std::move(answer)]() mutable {
                           groups.run<OffsetCommitResponse>(
                               request->group_id,
                               [request, version](coordinator::GroupShard& shard, auto& effects) {
                                 return shard.commit(*request, version, effects);
                               },
                               std::move(answer));
                         });
}

} // namespace beck::broker
