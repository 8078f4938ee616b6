#include "protocol/api/delete_topics.h"

#include "broker/forwarder.h"
#include "broker/handler.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<DeleteTopicsRequest> call) {
  forward(std::move(call), [](const DeleteTopicsRequest& request, const Error& error) {
    DeleteTopicsResponse response;
    for (const auto& topic : request.topics) {
      response.responses.push_back({topic.name, topic.topic_id, error.code, error.message});
    }
    for (const std::string& name : request.topic_names) {
      response.responses.push_back({name, Uuid(), error.code, error.message});
    }
    return response;
  });
}

} // namespace beck::broker
