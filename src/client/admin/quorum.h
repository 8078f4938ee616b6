#pragma once

#include "client/admin/admin.h"
#include "protocol/api/describe_quorum.h"

// The controllers' quorum, and changes to its voters (KIP-853).

namespace beck::client {

struct VoterEndpoint {
  std::string listener;
  Address address;

  /// "CONTROLLER://host:9093".
  std::string to_string() const { return listener + "://" + address.to_string(); }
};

struct QuorumDescription {
  using Replica = protocol::DescribeQuorumResponse::ReplicaState;

  Replica leader;
  LeaderEpoch leader_epoch;
  Offset high_watermark;
  /// Both are sorted, and the leader is among the voters unless it is removing itself.
  std::vector<Replica> voters;
  std::vector<Replica> observers;
  std::map<NodeId, std::vector<VoterEndpoint>> endpoints;
};

/// As its leader sees it.
Result<QuorumDescription> describe_quorum(Admin& admin);

/// Fails unless the broker at `address` reaches an active controller, and a majority of the voters
/// fetches from that within `timeout_ms`. Nothing is retried.
Status check_quorum_works(Admin& admin, const Address& address, int64_t timeout_ms);

// These two return once the new voters have committed the change. They do not ask for one that
// would leave no live majority, since Apache Kafka's controllers would make it.

/// The controller must be running, and have caught up with the leader.
Status add_voter(Admin& admin, NodeId id, Uuid directory_id,
                 const std::vector<VoterEndpoint>& endpoints);

Status remove_voter(Admin& admin, NodeId id, Uuid directory_id);

} // namespace beck::client
