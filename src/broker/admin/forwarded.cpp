#include "broker/forwarder.h"
#include "broker/handler.h"

// The requests that a broker only passes on to the controller.

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<CreateTopicsRequest> call) {
  forward(std::move(call));
}

template <> void handle(Call<CreatePartitionsRequest> call) {
  forward(std::move(call));
}

template <> void handle(Call<DeleteTopicsRequest> call) {
  forward(std::move(call));
}

template <> void handle(Call<ElectLeadersRequest> call) {
  forward(std::move(call));
}

template <> void handle(Call<AlterPartitionReassignmentsRequest> call) {
  forward(std::move(call));
}

template <> void handle(Call<ListPartitionReassignmentsRequest> call) {
  forward(std::move(call));
}

template <> void handle(Call<UnregisterBrokerRequest> call) {
  forward(std::move(call));
}

template <> void handle(Call<DescribeQuorumRequest> call) {
  forward(std::move(call));
}

template <> void handle(Call<AddRaftVoterRequest> call) {
  forward(std::move(call));
}

template <> void handle(Call<RemoveRaftVoterRequest> call) {
  forward(std::move(call));
}

template <> void handle(Call<UpdateFeaturesRequest> call) {
  forward(std::move(call));
}

template <> void handle(Call<CreateAclsRequest> call) {
  forward(std::move(call));
}

template <> void handle(Call<DeleteAclsRequest> call) {
  forward(std::move(call));
}

template <> void handle(Call<AlterClientQuotasRequest> call) {
  forward(std::move(call));
}

template <> void handle(Call<AlterUserScramCredentialsRequest> call) {
  forward(std::move(call));
}

} // namespace beck::broker
