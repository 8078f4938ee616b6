#include "protocol/api/sync_group.h"

#include "broker/groups/services.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(GroupCall<SyncGroupRequest> call) {
  constexpr Version names_protocol_since = 5;
  SyncGroupRequest request = std::move(call.request);
  if (call.version() >= names_protocol_since && !(request.protocol_type && request.protocol_name)) {
    call.reply({.error_code = ErrorCode::inconsistent_group_protocol});
    return;
  }
  if (request.group_id.empty()) {
    call.reply({.error_code = ErrorCode::invalid_group_id});
    return;
  }
  coordinator::GroupCoordinator& groups = call.services.groups;
  const std::string group_id = request.group_id;
  groups.start<SyncGroupResponse>(
      group_id,
      [call = std::move(call)](const Result<SyncGroupResponse>& response) mutable {
        call.reply(response ? *response : SyncGroupResponse{.error_code = response.code()});
      },
      [request = std::move(request)](coordinator::GroupShard& shard, auto responder,
                                     auto& effects) {
        shard.sync(request, std::move(responder), effects);
      });
}

} // namespace beck::broker
