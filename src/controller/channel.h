#pragma once

#include "base/callback.h"
#include "controller/decisions.h"

namespace beck::controller {

/// A request, and who waits for its answer. An error means that the controller gave none.
template <class Request> struct Exchange {
  Request request;
  Callback<void(Result<typename Request::Response>)> done;
};

using AnyExchange = std::variant<
    Exchange<protocol::BrokerRegistrationRequest>, Exchange<protocol::BrokerHeartbeatRequest>,
    Exchange<protocol::AllocateProducerIdsRequest>, Exchange<protocol::AssignReplicasToDirsRequest>,
    Exchange<protocol::CreateTopicsRequest>, Exchange<protocol::CreatePartitionsRequest>,
    Exchange<protocol::DeleteTopicsRequest>, Exchange<protocol::AlterConfigsRequest>,
    Exchange<protocol::IncrementalAlterConfigsRequest>,
    Exchange<protocol::ListPartitionReassignmentsRequest>,
    Exchange<protocol::AlterPartitionReassignmentsRequest>, Exchange<protocol::ElectLeadersRequest>,
    Exchange<protocol::UnregisterBrokerRequest>, Exchange<protocol::UpdateFeaturesRequest>,
    Exchange<protocol::DescribeQuorumRequest>>;

/// A broker's only way to the controller, wherever that is. It carries KRaft's own requests.
class Channel {
public:
  virtual ~Channel() = default;

  /// Any thread may call this. `done` runs on the channel's thread, once what the request did is
  /// committed.
  virtual void send(AnyExchange exchange) = 0;
};

/// A broker's only way to learn of the cluster: the committed records of the metadata log.
/// Calls come in order, on the channel's thread.
class MetadataListener {
public:
  virtual ~MetadataListener() = default;

  /// Replaces all that came before.
  virtual void on_snapshot(std::shared_ptr<const metadata::ClusterImage> image) = 0;
  virtual void on_records(Offset first_offset, Records records) = 0;
};

} // namespace beck::controller
