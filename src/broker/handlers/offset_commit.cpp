#include "protocol/api/offset_commit.h"

#include "broker/handler.h"
#include "broker/offset_topics.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;

namespace {

constexpr Version uses_topic_ids_since = 10;

} // namespace

template <> void handle(Call<OffsetCommitRequest> call) {
  const auto view = call.services.view();
  const Version version = call.version();
  OffsetCommitRequest request = std::move(call.request);
  OffsetCommitResponse response;
  sift_partitions(request, response, [&](OffsetCommitRequest::Topic& topic) {
    response.topics.back().topic_id = topic.topic_id;
    return identify_topic(*view->image, version >= uses_topic_ids_since, topic);
  });
  coordinator::GroupCoordinator& groups = call.services.groups;
  const std::string group_id = request.group_id;
  groups.run<OffsetCommitResponse>(
      group_id,
      [request = std::move(request), version](coordinator::GroupShard& shard, auto& effects) {
        return shard.commit(request, version, effects);
      },
      [call = std::move(call), response = std::move(response)](const auto& decided) mutable {
        merge_outcomes(response, decided);
        call.reply(response);
      });
}

} // namespace beck::broker
