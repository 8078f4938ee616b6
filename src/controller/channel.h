#pragma once

#include "base/callback.h"
#include "controller/decisions.h"
#include "protocol/api/add_raft_voter.h"
#include "protocol/api/describe_quorum.h"
#include "protocol/api/remove_raft_voter.h"

namespace beck::controller {

/// The client on whose behalf a request is made.
struct Caller {
  /// That of its request, whose layout and meaning depend on it.
  protocol::Version version = 0;
  std::optional<std::string> client_id;
  std::shared_ptr<const security::Principal> principal;
  /// The client did not send this request, but one that made the broker create topics.
  bool is_auto_creation = false;
};

/// A request, and who waits for its answer. An error means that the controller gave none.
template <class Request> struct ControllerRequest {
  Request request;
  Callback<void(Result<typename Request::Response>)> done;
  /// Nothing for this node's own requests, which may do anything.
  std::optional<Caller> caller;
};

using AnyControllerRequest =
    std::variant<ControllerRequest<protocol::AlterPartitionRequest>,
                 ControllerRequest<protocol::BrokerRegistrationRequest>,
                 ControllerRequest<protocol::BrokerHeartbeatRequest>,
                 ControllerRequest<protocol::AllocateProducerIdsRequest>,
                 ControllerRequest<protocol::AssignReplicasToDirsRequest>,
                 ControllerRequest<protocol::CreateTopicsRequest>,
                 ControllerRequest<protocol::CreatePartitionsRequest>,
                 ControllerRequest<protocol::DeleteTopicsRequest>,
                 ControllerRequest<protocol::AlterConfigsRequest>,
                 ControllerRequest<protocol::IncrementalAlterConfigsRequest>,
                 ControllerRequest<protocol::ListPartitionReassignmentsRequest>,
                 ControllerRequest<protocol::AlterPartitionReassignmentsRequest>,
                 ControllerRequest<protocol::ElectLeadersRequest>,
                 ControllerRequest<protocol::UnregisterBrokerRequest>,
                 ControllerRequest<protocol::UpdateFeaturesRequest>,
                 ControllerRequest<protocol::DescribeQuorumRequest>,
                 ControllerRequest<protocol::AddRaftVoterRequest>,
                 ControllerRequest<protocol::RemoveRaftVoterRequest>,
                 ControllerRequest<protocol::ControllerRegistrationRequest>,
                 ControllerRequest<protocol::CreateAclsRequest>,
                 ControllerRequest<protocol::DeleteAclsRequest>,
                 ControllerRequest<protocol::AlterUserScramCredentialsRequest>,
                 ControllerRequest<protocol::AlterClientQuotasRequest>>;

/// A broker's only way to the controller, wherever that is. It carries KRaft's own requests.
class Channel {
public:
  virtual ~Channel() = default;

  /// Any thread may call this. `done` runs on the channel's thread, once what the request did is
  /// committed. The listener has heard of what an admin request did by then, unless it lags.
  virtual void send(AnyControllerRequest call) = 0;
  /// Any thread may call this.
  virtual int16_t kraft_version() const = 0;
};

/// A broker's only way to learn of the cluster: what the committed metadata log comes to. Calls
/// come in order, on any thread.
class MetadataListener {
public:
  virtual ~MetadataListener() = default;

  /// `image` is the cluster as of `end`. It is the same object if nothing has changed.
  virtual void on_commit(Offset end, std::shared_ptr<const metadata::ClusterImage> image) = 0;
};

} // namespace beck::controller
