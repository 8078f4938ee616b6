#include "protocol/api/find_coordinator.h"

#include "base/text.h"
#include "broker/auto_creation.h"
#include "broker/endpoints.h"
#include "broker/groups/services.h"
#include "coordinator/runtime.h"
#include "protocol/constants.h"
#include "protocol/topic_name.h"
#include "replica/cluster_view.h"

namespace beck::broker {

using namespace protocol;

namespace {

using Coordinator = FindCoordinatorResponse::Coordinator;

constexpr Version takes_several_keys_since = 4;
constexpr Version knows_shares_since = 6;

Coordinator refusal(const std::string& key, ErrorCode code, std::string message) {
  return {key, NodeId(), "", -1, code, std::move(message)};
}

/// "GROUP:TOPIC_ID:PARTITION".
bool is_share_key(std::string_view key) {
  const auto parts = split(key, ':');
  return parts.size() >= 3 && !trim(parts.front()).empty() &&
         Uuid::parse(parts[parts.size() - 2]) && parse_number<int32_t>(parts.back());
}

/// Empty if beck has no such coordinator.
std::string_view topic_for(const GroupCall<FindCoordinatorRequest>& call) {
  if (call.request.key_type == coordinator_type::share && call.version() >= knows_shares_since) {
    return share_state_topic;
  }
  if (call.request.key_type == coordinator_type::transaction) {
    return transaction_state_topic;
  }
  return call.request.key_type == coordinator_type::group ? offsets_topic : "";
}

Coordinator find(const GroupCall<FindCoordinatorRequest>& call, const metadata::ClusterImage& image,
                 const std::string& key) {
  const int8_t type = call.request.key_type;
  if (topic_for(call).empty() || (type == coordinator_type::share && !is_share_key(key))) {
    return refusal(key, ErrorCode::invalid_request, "beck has no coordinator for this type of key");
  }
  if (const metadata::Topic* topic = image.topics.find(topic_for(call))) {
    const NodeId leader =
        topic->partitions[coordinator::shard_of(key, topic->partitions.size())].leader;
    if (const auto address = live_address_of(image, leader, *call.peer)) {
      return {key, leader, address->host, address->port};
    }
  }
  return refusal(key, ErrorCode::coordinator_not_available, "there is no coordinator yet");
}

void answer(GroupCall<FindCoordinatorRequest>& call) {
  const auto view = call.services.view();
  FindCoordinatorResponse response;
  if (call.version() < takes_several_keys_since) {
    const Coordinator found = find(call, *view->image, call.request.key);
    response = {0, found.error_code, found.error_message, found.node_id, found.host, found.port};
  }
  for (const std::string& key : call.request.coordinator_keys) {
    response.coordinators.push_back(find(call, *view->image, key));
  }
  call.reply(response);
}

} // namespace

template <> void handle(GroupCall<FindCoordinatorRequest> call) {
  const GroupServices& services = call.services;
  const std::string_view topic = topic_for(call);
  if (topic.empty()) {
    answer(call);
    return;
  }
  // Creating the topic takes less time than the client would back off for.
  services.auto_creation.with_internal_topic(topic,
                                             [call = std::move(call)]() mutable { answer(call); });
}

} // namespace beck::broker
