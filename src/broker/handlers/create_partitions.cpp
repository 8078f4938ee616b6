#include "protocol/api/create_partitions.h"

#include "broker/forwarder.h"
#include "broker/handler.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<CreatePartitionsRequest> call) {
  forward(std::move(call), [](const CreatePartitionsRequest& request, const Error& error) {
    CreatePartitionsResponse response;
    for (const auto& topic : request.topics) {
      response.results.push_back({topic.name, error.code, error.message});
    }
    return response;
  });
}

} // namespace beck::broker
