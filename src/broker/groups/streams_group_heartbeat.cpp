#include "protocol/api/streams_group_heartbeat.h"

#include "broker/auto_creation.h"
#include "broker/groups/services.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;
using namespace coordinator;

namespace {

using StreamsHeartbeatOutcome = StreamsGroup::Outcome;

/// The group finds the topics at its next heartbeat, or has them tried again.
void create_topics_and_reply(GroupCall<StreamsGroupHeartbeatRequest> call,
                             StreamsHeartbeatOutcome outcome) {
  const GroupServices& services = call.services;
  std::optional<std::string> forbidden;
  std::erase_if(outcome.missing_topics, [&](const auto& topic) {
    const Status allowed = call.access.check_may_create(topic.name);
    forbidden = allowed ? forbidden : "a topic: " + allowed.error().message;
    return !allowed;
  });
  const auto waiting = std::make_shared<GroupCall<StreamsGroupHeartbeatRequest>>(std::move(call));
  services.auto_creation.create(
      waiting.get(), std::move(outcome.missing_topics),
      [waiting, answer = std::move(outcome.answer), forbidden](const auto& failed) mutable {
        const auto& refusal = forbidden ? forbidden : failed;
        // The application shows this to its user.
        constexpr size_t max_quoted = 1000;
        for (auto& [code, detail] : *answer.status) {
          if (refusal && code == Condition::missing_internal_topics) {
            detail += "; cannot create " + refusal->substr(0, max_quoted);
          }
        }
        waiting->reply(answer);
      });
}

} // namespace

template <> void handle(GroupCall<StreamsGroupHeartbeatRequest> call) {
  GroupCoordinator& groups = call.services.groups;
  const std::string id = call.request.group_id;
  auto beat = [request = std::move(call.request),
               sender = RequestOrigin{call.header.client_id.value_or(""), call.peer->host}](
                  GroupShard& shard, Effects& effects) {
    return shard.heartbeat(request, sender, effects);
  };
  groups.run<StreamsHeartbeatOutcome>(
      id, std::move(beat), [call = std::move(call)](auto outcome) mutable {
        if (!outcome) {
          call.reply(or_error<StreamsGroupHeartbeatResponse>(outcome.error()));
        } else if (outcome->missing_topics.empty()) {
          call.reply(outcome->answer);
        } else {
          create_topics_and_reply(std::move(call), *std::move(outcome));
        }
      });
}

} // namespace beck::broker
