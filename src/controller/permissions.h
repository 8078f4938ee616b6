#pragma once

#include "controller/channel.h"

namespace beck::controller {

template <class Request, class... Kinds>
constexpr bool is_one_of = (std::same_as<Request, Kinds> || ...);

/// What a request needs on the cluster. Nothing if its decision checks each resource instead. A
/// request that is not listed here does not compile.
template <class Request> constexpr std::optional<security::Operation> needed_on_cluster() {
  using namespace protocol;
  using enum security::Operation;
  if constexpr (is_one_of<Request, CreateTopicsRequest, CreatePartitionsRequest,
                          DeleteTopicsRequest, AlterConfigsRequest,
                          IncrementalAlterConfigsRequest>) {
    return std::nullopt;
  } else if constexpr (is_one_of<Request, DescribeQuorumRequest,
                                 ListPartitionReassignmentsRequest>) {
    return describe;
  } else if constexpr (is_one_of<Request, AlterClientQuotasRequest>) {
    return alter_configs;
  } else if constexpr (is_one_of<Request, AlterPartitionReassignmentsRequest, ElectLeadersRequest,
                                 UnregisterBrokerRequest, UpdateFeaturesRequest,
                                 AddRaftVoterRequest, RemoveRaftVoterRequest, CreateAclsRequest,
                                 DeleteAclsRequest, AlterUserScramCredentialsRequest>) {
    return alter;
  } else {
    static_assert(is_one_of<Request, BrokerRegistrationRequest, BrokerHeartbeatRequest,
                            ControllerRegistrationRequest, AlterPartitionRequest,
                            AllocateProducerIdsRequest, AssignReplicasToDirsRequest>);
    return cluster_action;
  }
}

} // namespace beck::controller
