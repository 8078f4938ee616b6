#include "protocol/api/heartbeat.h"

#include "broker/groups/services.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(GroupCall<HeartbeatRequest> call) {
  const HeartbeatRequest request = std::move(call.request);
  if (request.group_id.empty()) {
    call.reply({.error_code = ErrorCode::invalid_group_id});
    return;
  }
  coordinator::GroupCoordinator& groups = call.services.groups;
  groups.run<ErrorCode>(
      request.group_id,
      [request](coordinator::GroupShard& shard, auto& effects) {
        return shard.heartbeat(request, effects);
      },
      [call = std::move(call)](const Result<ErrorCode>& code) mutable {
        call.reply({.error_code = code ? *code : code.code()});
      });
}

} // namespace beck::broker
