#include "protocol/api/share_group_heartbeat.h"

#include "broker/groups/services.h"
#include "broker/share/group_states.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;
using namespace coordinator;

namespace {

using ShareHeartbeatOutcome = std::pair<ShareGroupHeartbeatResponse, Initialization>;

} // namespace

template <> void handle(GroupCall<ShareGroupHeartbeatRequest> call) {
  const GroupServices& services = call.services;
  const std::string id = call.request.group_id;
  auto beat = [request = std::move(call.request),
               sender = RequestOrigin{call.header.client_id.value_or(""), call.peer->host}](
                  GroupShard& shard, Effects& effects) -> Result<ShareHeartbeatOutcome> {
    BECK_TRY(ShareGroup::check(request));
    BECK_ASSIGN(ShareGroup* const group,
                shard.share_group(request.group_id, request.member_epoch == 0));
    BECK_ASSIGN(auto response, group->heartbeat(request, sender, effects));
    return ShareHeartbeatOutcome(std::move(response), group->begin_initializing(effects));
  };
  services.groups.run<ShareHeartbeatOutcome>(
      id, std::move(beat),
      [&services, id, call = std::move(call)](Result<ShareHeartbeatOutcome> outcome) mutable {
        if (!outcome) {
          call.reply(or_error<ShareGroupHeartbeatResponse>(outcome.error()));
          return;
        }
        // Should that fail, a later heartbeat begins it again.
        services.share_group_states.initialize(
            id, std::move(outcome->second),
            [call = std::move(call), response = std::move(outcome->first)](const Status&) mutable {
              call.reply(response);
            });
      });
}

} // namespace beck::broker
