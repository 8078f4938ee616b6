#include "client/admin/quorum.h"

#include "protocol/api/add_raft_voter.h"
#include "protocol/api/remove_raft_voter.h"
#include "protocol/live_majority.h"
#include "protocol/topic_name.h"

namespace beck::client {
namespace {

using protocol::DescribeQuorumResponse;
using Replica = QuorumDescription::Replica;

/// A time from now, in which a voter must fetch to count as live.
struct Window {
  int64_t from_ms = 0;
  int64_t until_ms = 0;
};

/// A follower's fetch waits for half a second at most. Apache Kafka's leader counts it once more at
/// the end of that wait, even if the follower has been killed meanwhile.
constexpr Window before_a_change{.from_ms = 1000, .until_ms = 3500};

protocol::DescribeQuorumRequest description_request() {
  return {{{std::string(protocol::metadata_topic), {{0}}}}};
}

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

auto is_replica(NodeId id, Uuid directory_id) {
  return [=](const Replica& each) {
    return each.replica_id == id && each.replica_directory_id == directory_id;
  };
}

/// Those of `voters` that have not fetched in the window, which counts from the description
/// `first`. It returns as soon as the others are a majority.
Result<std::vector<NodeId>> find_silent(Admin& admin, const std::vector<Replica>& voters,
                                        const QuorumDescription& first, Window window,
                                        const Callback<Result<QuorumDescription>()>& describe) {
  constexpr int64_t pause_ms = 50;
  const int64_t deadline_ms = steady_clock_ms() + window.until_ms;
  // The leader gives the present time, by its own clock, as that of its last fetch.
  const int64_t since_ms = first.leader.last_fetch_timestamp + window.from_ms;
  for (QuorumDescription latest = first;;) {
    std::ranges::copy(latest.observers, std::back_inserter(latest.voters));
    std::vector<NodeId> silent;
    for (const Replica& voter : voters) {
      const auto shown = std::ranges::find_if(
          latest.voters, is_replica(voter.replica_id, voter.replica_directory_id));
      const bool leads = voter.replica_id == latest.leader.replica_id;
      if (!leads && (shown == latest.voters.end() || shown->last_fetch_timestamp < since_ms)) {
        silent.push_back(voter.replica_id);
      }
    }
    if (protocol::has_live_majority(voters.size(), silent.size()) ||
        steady_clock_ms() >= deadline_ms) {
      return silent;
    }
    run_for(admin.cluster().loop(), pause_ms);
    BECK_ASSIGN(latest, describe());
  }
}

/// `change` edits the voters. It gives false for a change that the controller will refuse itself.
Status check_leaves_live_majority(Admin& admin,
                                  const Callback<bool(std::vector<Replica>&)>& change) {
  BECK_ASSIGN(const QuorumDescription quorum, describe_quorum(admin));
  std::vector<Replica> voters = quorum.voters;
  if (!change(voters)) {
    return {};
  }
  BECK_ASSIGN(const auto silent, find_silent(admin, voters, quorum, before_a_change,
                                             [&] { return describe_quorum(admin); }));
  return protocol::has_live_majority(voters.size(), silent.size())
             ? Status()
             : protocol::no_live_majority(voters.size(), silent);
}

/// Only a request that missed the leader is sent again. One that timed out there may yet take
/// effect, and its repeat would be refused for that.
Status change_voters(Admin& admin, const auto& request, const std::string& what,
                     const Callback<bool(std::vector<Replica>&)>& change) {
  if (const Status safe = check_leaves_live_majority(admin, change); !safe) {
    return safe.error().within(what);
  }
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
  return admin.retry_for_value([&]() -> Result<QuorumDescription> {
    BECK_ASSIGN(auto response, admin.send(Route::any(), description_request()));
    return read_description(response);
  });
}

Status check_quorum_works(Admin& admin, const Address& address, int64_t timeout_ms) {
  const auto describe = [&]() -> Result<QuorumDescription> {
    Cluster& cluster = admin.cluster();
    BECK_ASSIGN(auto response,
                ask(cluster.loop(), cluster.connection_to(address), description_request()));
    return read_description(response);
  };
  BECK_ASSIGN(const QuorumDescription quorum, describe());
  BECK_ASSIGN(const auto silent,
              find_silent(admin, quorum.voters, quorum, {.until_ms = timeout_ms}, describe));
  if (!protocol::has_live_majority(quorum.voters.size(), silent.size())) {
    return failure("controller {} does not hear from node {}", quorum.leader.replica_id,
                   fmt::join(silent, " or "));
  }
  return {};
}

Status add_voter(Admin& admin, NodeId id, Uuid directory_id,
                 const std::vector<VoterEndpoint>& endpoints) {
  protocol::AddRaftVoterRequest request{std::nullopt, admin.operation_timeout_ms(), id,
                                        directory_id};
  for (const auto& [listener, address] : endpoints) {
    request.listeners.push_back({listener, address.host, address.port});
  }
  return change_voters(admin, request, fmt::format("cannot add controller {}", id),
                       [&](std::vector<Replica>& voters) {
                         // Static voters have no directory ids.
                         const bool may_add = std::ranges::all_of(voters, [&](const Replica& each) {
                           return each.replica_id != id && each.replica_directory_id.is_set();
                         });
                         voters.push_back({id, directory_id});
                         return may_add;
                       });
}

Status remove_voter(Admin& admin, NodeId id, Uuid directory_id) {
  return change_voters(
      admin, protocol::RemoveRaftVoterRequest{std::nullopt, id, directory_id},
      fmt::format("cannot remove controller {}", id), [&](std::vector<Replica>& voters) {
        return std::erase_if(voters, is_replica(id, directory_id)) > 0 && !voters.empty();
      });
}

} // namespace beck::client
