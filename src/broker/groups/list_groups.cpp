#include "protocol/api/list_groups.h"

#include "broker/groups/services.h"
#include "broker/joined_reply.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(GroupCall<ListGroupsRequest> call) {
  const JoinedReply reply(std::move(call));
  reply->call.services.groups.list(
      reply->call.request,
      [reply](auto groups) {
        // A shard that has moved is listed by its next coordinator.
        if (groups) {
          std::ranges::move(*groups, std::back_inserter(reply->response.groups));
        } else if (groups.code() != ErrorCode::not_coordinator) {
          reply->response.error_code = groups.code();
        }
      },
      reply.part());
  reply.close();
}

} // namespace beck::broker
