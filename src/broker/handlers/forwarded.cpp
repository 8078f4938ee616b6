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
  // It goes on in the newest version, which says in another way what may be downgraded.
  constexpr int8_t safe_downgrade = 2;
  UpdateFeaturesRequest request = call.request;
  for (auto& update : request.feature_updates) {
    update.upgrade_type = update.allow_downgrade ? safe_downgrade : update.upgrade_type;
  }
  Forwarder& controller = call.services.controller;
  controller.send(std::move(request), [call = std::move(call)](auto answer) mutable {
    UpdateFeaturesResponse response =
        answer ? *std::move(answer) : controller::refusal(call.request, answer.error());
    // Before version 2 a success names each feature, whichever version the controller was asked in.
    if (response.error_code == ErrorCode::none && response.results.empty()) {
      for (const auto& update : call.request.feature_updates) {
        response.results.push_back({update.feature, ErrorCode::none, std::nullopt});
      }
    }
    call.reply(response);
  });
}

} // namespace beck::broker
