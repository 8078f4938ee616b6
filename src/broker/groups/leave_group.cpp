#include "protocol/api/leave_group.h"

#include "broker/groups/services.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(GroupCall<LeaveGroupRequest> call) {
  constexpr Version takes_several_members_since = 3;
  const bool is_single = call.version() < takes_several_members_since;
  LeaveGroupRequest request = std::move(call.request);
  if (request.group_id.empty()) {
    call.reply({.error_code = ErrorCode::invalid_group_id});
    return;
  }
  if (is_single) {
    request.members = {{request.member_id}};
  }
  coordinator::GroupCoordinator& groups = call.services.groups;
  groups.run<LeaveGroupResponse>(
      request.group_id,
      [request](coordinator::GroupShard& shard, auto& effects) {
        return shard.leave(request, effects);
      },
      [call = std::move(call), is_single](Result<LeaveGroupResponse> response) mutable {
        if (response && is_single) {
          response->error_code = response->members.front().error_code;
        }
        call.reply(response ? *response : LeaveGroupResponse{.error_code = response.code()});
      });
}

} // namespace beck::broker
