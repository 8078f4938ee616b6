#include "broker/admin/services.h"
#include "broker/forwarder.h"

// The requests that a broker only passes on to the controller.

namespace beck::broker {

using namespace protocol;

template <> void handle(AdminCall<CreateTopicsRequest> call) {
  forward(std::move(call));
}

template <> void handle(AdminCall<CreatePartitionsRequest> call) {
  forward(std::move(call));
}

template <> void handle(AdminCall<DeleteTopicsRequest> call) {
  forward(std::move(call));
}

template <> void handle(AdminCall<ElectLeadersRequest> call) {
  forward(std::move(call));
}

template <> void handle(AdminCall<AlterPartitionReassignmentsRequest> call) {
  forward(std::move(call));
}

template <> void handle(AdminCall<ListPartitionReassignmentsRequest> call) {
  forward(std::move(call));
}

template <> void handle(AdminCall<UnregisterBrokerRequest> call) {
  forward(std::move(call));
}

template <> void handle(AdminCall<DescribeQuorumRequest> call) {
  forward(std::move(call));
}

template <> void handle(AdminCall<AddRaftVoterRequest> call) {
  forward(std::move(call));
}

template <> void handle(AdminCall<RemoveRaftVoterRequest> call) {
  forward(std::move(call));
}

template <> void handle(AdminCall<UpdateFeaturesRequest> call) {
  forward(std::move(call));
}

template <> void handle(AdminCall<CreateAclsRequest> call) {
  forward(std::move(call));
}

template <> void handle(AdminCall<DeleteAclsRequest> call) {
  forward(std::move(call));
}

template <> void handle(AdminCall<AlterClientQuotasRequest> call) {
  forward(std::move(call));
}

template <> void handle(AdminCall<AlterUserScramCredentialsRequest> call) {
  forward(std::move(call));
}

} // namespace beck::broker
