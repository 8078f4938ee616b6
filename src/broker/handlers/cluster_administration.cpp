#include "broker/forwarder.h"
#include "broker/handler.h"

// Requests about the cluster as a whole, which a broker only passes on.

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<ElectLeadersRequest> call) {
  forward(std::move(call), controller::refuse_elections);
}

template <> void handle(Call<AlterPartitionReassignmentsRequest> call) {
  forward(std::move(call),
          [](const AlterPartitionReassignmentsRequest& request, const Error& error) {
            AlterPartitionReassignmentsResponse response{.error_code = error.code,
                                                         .error_message = error.message};
            for (const auto& topic : request.topics) {
              response.responses.push_back({topic.name});
              for (const auto& partition : topic.partitions) {
                response.responses.back().partitions.push_back(
                    {partition.partition_index, error.code, error.message});
              }
            }
            return response;
          });
}

template <> void handle(Call<UnregisterBrokerRequest> call) {
  forward(std::move(call), [](const UnregisterBrokerRequest&, const Error& error) {
    return UnregisterBrokerResponse{.error_code = error.code, .error_message = error.message};
  });
}

template <> void handle(Call<DescribeQuorumRequest> call) {
  forward(std::move(call), [](const DescribeQuorumRequest&, const Error& error) {
    return DescribeQuorumResponse{error.code, error.message};
  });
}

template <> void handle(Call<UpdateFeaturesRequest> call) {
  Forwarder& controller = call.services.controller;
  UpdateFeaturesRequest request = call.request;
  controller.send(std::move(request), [call = std::move(call)](auto answer) mutable {
    UpdateFeaturesResponse response =
        answer ? *std::move(answer)
               : UpdateFeaturesResponse{.error_code = answer.code(),
                                        .error_message = answer.error().message};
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
