#pragma once

#include "base/address.h"
#include "base/callback.h"
#include "protocol/api/add_raft_voter.h"
#include "protocol/api/api_versions.h"
#include "protocol/api/begin_quorum_epoch.h"
#include "protocol/api/end_quorum_epoch.h"
#include "protocol/api/fetch.h"
#include "protocol/api/fetch_snapshot.h"
#include "protocol/api/remove_raft_voter.h"
#include "protocol/api/update_raft_voter.h"
#include "protocol/api/vote.h"

#include <variant>

namespace beck::quorum {

/// A request, and who waits for its answer. Records in the answer last only during the call.
template <class Request> struct RaftRequest {
  Request request;
  Callback<void(Result<typename Request::Response>)> done;
  /// The listener that it came in on, for which an answer gives the leader's address.
  std::string listener;
};

/// What the members of a quorum ask of each other.
using AnyRaftRequest = std::variant<
    RaftRequest<protocol::VoteRequest>, RaftRequest<protocol::BeginQuorumEpochRequest>,
    RaftRequest<protocol::EndQuorumEpochRequest>, RaftRequest<protocol::FetchRequest>,
    RaftRequest<protocol::FetchSnapshotRequest>, RaftRequest<protocol::AddRaftVoterRequest>,
    RaftRequest<protocol::RemoveRaftVoterRequest>, RaftRequest<protocol::UpdateRaftVoterRequest>,
    RaftRequest<protocol::ApiVersionsRequest>>;

/// All that the quorum and the controller know of clocks, chance, the network and other threads, so
/// that a simulation can stand in for it. Callbacks come later, on the caller's thread, and each is
/// followed by a poll.
class World {
public:
  virtual int64_t steady_ms() const = 0;
  virtual int64_t wall_ms() const = 0;
  virtual uint64_t random_bits() = 0;
  virtual Uuid random_id() = 0;

  /// The answer is NETWORK_EXCEPTION if the connection fails, and REQUEST_TIMED_OUT after silence.
  virtual void send(const Address& address, AnyRaftRequest call) = 0;
  /// Nobody waits any longer for what has been sent, so that need not hold up what follows.
  virtual void abandon_requests() = 0;
  /// `work` runs on another thread.
  virtual void run_in_background(Task work, Task then) = 0;

protected:
  ~World() = default;
};

} // namespace beck::quorum
