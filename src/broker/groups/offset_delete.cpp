#include "protocol/api/offset_delete.h"

#include "broker/groups/offset_topics.h"
#include "broker/groups/services.h"
#include "coordinator/group/group_coordinator.h"
#include "replica/cluster_view.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(GroupCall<OffsetDeleteRequest> call) {
  OffsetDeleteRequest request = std::move(call.request);
  if (request.group_id.empty()) {
    call.reply({.error_code = ErrorCode::invalid_group_id});
    return;
  }
  const auto view = call.services.view();
  OffsetDeleteResponse response;
  filter_existing_partitions(
      request, response, [&](const auto& topic) -> Result<const metadata::Topic*> {
        if (const metadata::Topic* known = view->image->topics.find(topic.name)) {
          return known;
        }
        return Error{ErrorCode::unknown_topic_or_partition};
      });
  coordinator::GroupCoordinator& groups = call.services.groups;
  groups.run<OffsetDeleteResponse>(
      request.group_id,
      [request](coordinator::GroupShard& shard, auto& effects) {
        return shard.delete_offsets(request, effects);
      },
      [call = std::move(call), response = std::move(response)](const auto& decided) mutable {
        merge_outcomes(response, decided);
        call.reply(decided ? response : OffsetDeleteResponse{.error_code = decided.code()});
      });
}

} // namespace beck::broker
