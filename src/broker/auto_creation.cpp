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

CreateTopicsRequest::CreatableTopic share_state_topic(const config::BrokerSettings& settings) {
  const std::string prefix = "share.coordinator.state.topic.";
  return {std::string(protocol::share_state_topic),
          static_cast<int32_t>(settings.number(prefix + "num.partitions")),
          static_cast<int16_t>(settings.number(prefix + "replication.factor")),
          {},
          {{"cleanup.policy", "delete"},
           {"compression.type", "producer"},
           {"min.insync.replicas", settings.text(prefix + "min.isr")},
           {"retention.ms", "-1"},
           {"segment.bytes", settings.text(prefix + "segment.bytes")}}};
}

CreateTopicsRequest::CreatableTopic
transaction_state_topic(const config::BrokerSettings& settings) {
  const std::string prefix = "transaction.state.log.";
  return {std::string(protocol::transaction_state_topic),
          static_cast<int32_t>(settings.number(prefix + "num.partitions")),
          static_cast<int16_t>(settings.number(prefix + "replication.factor")),
          {},
          {{"cleanup.policy", "compact"},
           {"compression.type", "uncompressed"},
           {"min.insync.replicas", settings.text(prefix + "min.isr")},
           {"segment.bytes", settings.text(prefix + "segment.bytes")},
           {"unclean.leader.election.enable", "false"}}};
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

void with_internal_topic(Services& services, std::string_view name, Task then) {
  if (services.view()->image->topics.find(name) != nullptr) {
    then();
  } else {
    create_missing_topics(services, {std::string(name)}, std::move(then));
  }
}

void create_missing_topics(Services& services, const std::vector<std::string>& names, Task done) {
  CreateTopicsRequest request;
  for (const std::string& name : names) {
    if (name == protocol::offsets_topic) {
      request.topics.push_back(offsets_topic(services.view()->settings));
    } else if (name == protocol::share_state_topic) {
      request.topics.push_back(share_state_topic(services.view()->settings));
    } else if (name == protocol::transaction_state_topic) {
      request.topics.push_back(transaction_state_topic(services.view()->settings));
    } else {
      request.topics.push_back({name, -1, -1});
    }
  }
  services.controller.send(std::move(request), [done = std::move(done)](const auto& response) {
    report_failures(response);
    done();
  });
}

} // namespace beck::broker
