#include "protocol/api/create_topics.h"

#include "broker/forwarder.h"
#include "broker/handler.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<CreateTopicsRequest> call) {
  forward(std::move(call), [](const CreateTopicsRequest& request, const Error& error) {
    CreateTopicsResponse response;
    for (const auto& topic : request.topics) {
      response.topics.push_back({topic.name, Uuid(), error.code, error.message});
    }
    return response;
  });
}

} // namespace beck::broker
