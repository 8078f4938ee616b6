#include "protocol/api/consumer_group_heartbeat.h"

#include "broker/groups/services.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;
using namespace coordinator;

template <> void handle(GroupCall<ConsumerGroupHeartbeatRequest> call) {
  GroupCoordinator& groups = call.services.groups;
  const std::string id = call.request.group_id;
  auto beat = [request = std::move(call.request), version = call.version(),
               sender = RequestOrigin{call.header.client_id.value_or(""), call.peer->host,
                                      call.access}](GroupShard& shard, Effects& effects) {
    return shard.heartbeat(request, version, sender, effects);
  };
  groups.run<ConsumerGroupHeartbeatResponse>(id, std::move(beat),
                                             [call = std::move(call)](auto response) mutable {
                                               call.reply(or_error(std::move(response)));
                                             });
}

} // namespace beck::broker
