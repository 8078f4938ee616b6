#include "client/admin/quorum.h"

#include "protocol/api/add_raft_voter.h"
#include "protocol/api/remove_raft_voter.h"
#include "protocol/topic_name.h"

namespace beck::client {
namespace {

using protocol::DescribeQuorumResponse;
using Replica = QuorumDescription::Replica;

Result<QuorumDescription> read_description(DescribeQuorumResponse& response) {
  constexpr std::string_view what = "cannot describe the quorum";
  BECK_TRY(check(response.error_code, what, response.error_message));
  BECK_ASSIGN(auto* const topic, only(response.topics));
  BECK_ASSIGN(const auto* const log, only(topic->partitions));
  BECK_TRY(check(log->error_code, what, log->error_message));

  QuorumDescription quorum{.leader_epoch = log->leader_epoch,
                           .high_watermark = log->high_watermark,
                           .voters = log->current_voters,
                           .observers = log->observers};
  for (const auto& node : response.nodes) {
    for (const auto& listener : node.listeners) {
      quorum.endpoints[node.node_id].push_back({listener.name, {listener.host, listener.port}});
    }
  }
  for (auto* replicas : {&quorum.voters, &quorum.observers}) {
    std::ranges::stable_sort(*replicas, {}, &Replica::replica_id);
  }
  for (const auto* replicas : {&quorum.voters, &quorum.observers}) {
    const auto leader = std::ranges::find(*replicas, log->leader_id, &Replica::replica_id);
    if (leader != replicas->end()) {
      quorum.leader = *leader;
      return quorum;
    }
  }
  return failure(ErrorCode::leader_not_available, "{}: it has no leader", what);
}

/// Only a request that missed the leader is sent again. One that timed out there may yet take
/// effect, and its repeat would be refused for that.
Status change_voters(Admin& admin, const auto& request, const std::string& what) {
  Status outcome;
  BECK_TRY(admin.call(Route::any(), request,
                      [&](const auto& response) {
                        outcome = check(response.error_code, what, response.error_message);
                        const bool has_missed =
                            response.error_code == ErrorCode::not_controller ||
                            response.error_code == ErrorCode::not_leader_or_follower;
                        return has_missed ? outcome : Status();
                      },
                      {.extra_wait_ms = admin.operation_timeout_ms()}));
  return outcome;
}

} // namespace

Result<QuorumDescription> describe_quorum(Admin& admin) {
  const protocol::DescribeQuorumRequest request{{{std::string(protocol::metadata_topic), {{0}}}}};
  return admin.retry_for_value([&]() -> Result<QuorumDescription> {
    BECK_ASSIGN(auto response, admin.send(Route::any(), request));
    return read_description(response);
  });
}

Status add_voter(Admin& admin, NodeId id, Uuid directory_id,
                 const std::vector<VoterEndpoint>& endpoints) {
  protocol::AddRaftVoterRequest request{std::nullopt, admin.operation_timeout_ms(), id,
                                        directory_id};
  for (const auto& [listener, address] : endpoints) {
    request.listeners.push_back({listener, address.host, address.port});
  }
  return change_voters(admin, request, fmt::format("cannot add controller {}", id));
}

Status remove_voter(Admin& admin, NodeId id, Uuid directory_id) {
  return change_voters(admin, protocol::RemoveRaftVoterRequest{std::nullopt, id, directory_id},
                       fmt::format("cannot remove controller {}", id));
}

} // namespace beck::client
