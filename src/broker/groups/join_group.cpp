#include "protocol/api/join_group.h"

#include "broker/groups/services.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(GroupCall<JoinGroupRequest> call) {
  coordinator::GroupCoordinator& groups = call.services.groups;
  coordinator::JoinContext join_context{std::move(call.request), call.version(),
                                        call.header.client_id.value_or(""), call.peer->host};
  auto done = [call = std::move(call), member_id = join_context.request.member_id](
                  const Result<JoinGroupResponse>& response) mutable {
    call.reply(response ? *response : coordinator::join_refusal(response.code(), member_id));
  };
  const std::string group_id = join_context.request.group_id;
  groups.start<JoinGroupResponse>(
      group_id, std::move(done),
      [join_context = std::move(join_context)](coordinator::GroupShard& shard, auto responder,
                                               auto& effects) {
        shard.join(join_context, std::move(responder), effects);
      });
}

} // namespace beck::broker
