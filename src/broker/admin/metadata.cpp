#include "protocol/api/metadata.h"

#include "broker/admin/services.h"
#include "broker/auto_creation.h"
#include "broker/endpoints.h"
#include "protocol/topic_name.h"
#include "replica/cluster_view.h"

#include <algorithm>

namespace beck::broker {

using namespace protocol;

namespace {

constexpr Version takes_topic_ids_since = 12;
constexpr auto a_topic = security::ResourceType::topic;
constexpr ErrorCode forbidden = ErrorCode::topic_authorization_failed;

MetadataResponse::Topic describe(const AdminCall<MetadataRequest>& call,
                                 const metadata::ClusterImage& image,
                                 const metadata::Topic& topic) {
  return metadata::describe_topic(topic, availability_for(image, *call.peer));
}

/// If any topic is given by id, those given by name are ignored, as in Kafka.
void add_topics(const AdminCall<MetadataRequest>& call, const metadata::ClusterImage& image,
                const std::vector<MetadataRequest::Topic>& wanted, MetadataResponse& response) {
  std::set<Uuid> ids;
  std::set<std::string> names;
  for (const auto& topic : wanted) {
    if (topic.topic_id.is_set()) {
      ids.insert(topic.topic_id);
    } else {
      names.insert(topic.name.value_or(""));
    }
  }
  for (const Uuid id : ids) {
    const metadata::Topic* topic = image.find_topic(id);
    if (topic != nullptr &&
        !call.access.check(security::Operation::describe, a_topic, topic->name)) {
      response.topics.push_back({forbidden, std::nullopt, id});
      continue;
    }
    response.topics.push_back(topic != nullptr
                                  ? describe(call, image, *topic)
                                  : MetadataResponse::Topic{ErrorCode::unknown_topic_id, {}, id});
  }
  for (const std::string& name : ids.empty() ? names : std::set<std::string>()) {
    if (!call.access.check(security::Operation::describe, a_topic, name)) {
      response.topics.push_back({forbidden, name});
    } else if (const metadata::Topic* topic = image.topics.find(name)) {
      response.topics.push_back(describe(call, image, *topic));
    } else {
      response.topics.push_back({check_topic_name(name) ? ErrorCode::unknown_topic_or_partition
                                                        : ErrorCode::invalid_topic_exception,
                                 name, Uuid(), is_internal_topic(name)});
    }
  }
}

MetadataResponse describe_cluster(const AdminCall<MetadataRequest>& call,
                                  const metadata::ClusterImage& image) {
  // Any broker takes admin requests, so this one names itself as the controller.
  MetadataResponse response{.cluster_id = call.services.cluster_id,
                            .controller_id = call.services.node_id};
  for (const auto& [id, broker] : image.brokers) {
    if (const auto address = live_address_of(image, id, *call.peer)) {
      response.brokers.push_back({id, address->host, address->port, broker.rack});
    }
  }
  if (call.request.include_cluster_authorized_operations) {
    response.cluster_authorized_operations = call.access.operations_on_cluster();
  }
  return response;
}

bool is_by_id(const MetadataRequest::Topic& topic) {
  return topic.topic_id.is_set() || !topic.name;
}

} // namespace

template <> void handle(AdminCall<MetadataRequest> call) {
  const auto view = call.services.view();
  const metadata::ClusterImage& image = *view->image;
  const auto& wanted = call.request.topics;
  if (wanted && call.version() < takes_topic_ids_since && std::ranges::any_of(*wanted, is_by_id)) {
    MetadataResponse refusal;
    for (const auto& topic : *wanted) {
      refusal.topics.push_back({ErrorCode::invalid_request, topic.name, topic.topic_id});
    }
    call.reply(refusal);
    return;
  }

  MetadataResponse response = describe_cluster(call, image);
  // Version 0 has no null, and says "all" with an empty list.
  if (!wanted || (wanted->empty() && call.version() == 0)) {
    for (const metadata::Topic* topic : image.all_topics()) {
      if (call.access.allows(security::Operation::describe, a_topic, topic->name)) {
        response.topics.push_back(describe(call, image, *topic));
      }
    }
  } else {
    add_topics(call, image, *wanted, response);
  }
  std::vector<std::string> missing;
  for (auto& topic : response.topics) {
    const std::string name = topic.name.value_or("");
    const bool is_unknown = topic.error_code == ErrorCode::unknown_topic_or_partition;
    if ((is_unknown || topic.error_code == ErrorCode::invalid_topic_exception) &&
        call.request.allow_auto_topic_creation &&
        view->settings.get(config::key::auto_create_topics_enable)) {
      if (!call.access.check_may_create(name)) {
        topic.error_code = forbidden;
      } else if (is_unknown) {
        missing.push_back(name);
      }
    }
    if (call.request.include_topic_authorized_operations && topic.name &&
        topic.error_code != forbidden) {
      topic.topic_authorized_operations = call.access.operations_on(a_topic, name);
    }
  }
  if (missing.empty()) {
    call.reply(response);
    return;
  }
  // As in Kafka this answer still says "unknown". It waits, so that the next one does not.
  const auto waiting = std::make_shared<AdminCall<MetadataRequest>>(std::move(call));
  waiting->services.auto_creation.create_missing(*waiting, missing,
                                                 [waiting, response] { waiting->reply(response); });
}

} // namespace beck::broker
