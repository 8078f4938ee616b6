#include "broker/auto_creation.h"

#include "base/logging.h"
#include "base/throttle.h"
#include "broker/forwarder.h"
#include "protocol/topic_name.h"
#include "replica/cluster_view.h"

namespace beck::broker {
namespace {

using protocol::CreateTopicsRequest;

CreateTopicsRequest::CreatableTopic offsets_topic(const config::BrokerSettings& settings) {
  return {std::string(protocol::offsets_topic),
          static_cast<int32_t>(settings.number("offsets.topic.num.partitions")),
          static_cast<int16_t>(settings.number("offsets.topic.replication.factor")),
          {},
          {{"cleanup.policy", "compact"},
           {"compression.type", "producer"},
           {"segment.bytes", settings.text("offsets.topic.segment.bytes")}}};
}

void report_failures(const Result<protocol::CreateTopicsResponse>& response) {
  static Throttle throttle;
  if (!response) {
    if (throttle.allows()) {
      log_warning("cannot create topics: {}", response.error().message);
    }
    return;
  }
  for (const auto& topic : response->topics) {
    if (topic.error_code != ErrorCode::none &&
        topic.error_code != ErrorCode::topic_already_exists && throttle.allows()) {
      log_warning("cannot create {}: {}", topic.name, topic.error_message.value_or(""));
    }
  }
}

} // namespace

void create_missing_topics(Services& services, const std::vector<std::string>& names, Task done) {
  CreateTopicsRequest request;
  for (const std::string& name : names) {
    // The other internal topics get their shape from coordinators that beck does not have.
    if (name == protocol::offsets_topic) {
      request.topics.push_back(offsets_topic(services.view()->settings));
    } else if (!protocol::is_internal_topic(name)) {
      request.topics.push_back({name, -1, -1});
    }
  }
  services.controller.send(std::move(request), [done = std::move(done)](const auto& response) {
    report_failures(response);
    done();
  });
}

} // namespace beck::broker
