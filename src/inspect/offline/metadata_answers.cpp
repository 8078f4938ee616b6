#include "base/text.h"
#include "controller/decisions.h"
#include "inspect/offline/answers.h"
#include "metadata/config_description.h"
#include "protocol/api/describe_client_quotas.h"
#include "protocol/api/describe_topic_partitions.h"
#include "protocol/api/describe_user_scram_credentials.h"
#include "protocol/api/list_config_resources.h"
#include "protocol/api/list_partition_reassignments.h"
#include "protocol/api/metadata.h"
#include "protocol/constants.h"
#include "protocol/topic_name.h"
#include "security/descriptions.h"

#include <algorithm>

namespace beck::inspect {

using namespace protocol;

namespace {

MetadataResponse::Topic describe_topic(const Holdings& holdings, const std::string& name) {
  const metadata::Topic* topic = holdings.image->topics.find(name);
  if (topic == nullptr) {
    return {ErrorCode::unknown_topic_or_partition, name};
  }
  MetadataResponse::Topic described{ErrorCode::none, name, topic->id, is_internal_topic(name)};
  for (const metadata::PartitionState& state : topic->partitions) {
    described.partitions.push_back(
        {ErrorCode::none, static_cast<int32_t>(described.partitions.size()),
         holdings.server_of(state), state.leader_epoch, state.replicas, state.in_sync});
  }
  return described;
}

/// Only what has been set: beck has no table of the defaults of groups and of client metrics.
broker::ConfigEntries other_settings(const Holdings& holdings, int8_t type, const std::string& name,
                                     const config::BrokerSettings& settings) {
  const bool is_group = type == resource_type::group;
  const int8_t source =
      is_group ? config_source::dynamic_group : config_source::dynamic_client_metrics;
  const auto& stored = holdings.survey.metadata.other_configs;
  broker::ConfigEntries entries;
  for (const auto& [key, value] :
       stored.contains({type, name}) ? stored.at({type, name}) : Properties()) {
    entries.push_back({key, value, false, source, false, {{key, value, source}}});
    if (const config::Setting* fallback =
            is_group ? config::find_broker_setting("group." + key) : nullptr) {
      const auto inherited =
          broker::entry_of(*fallback, settings.resolve(*fallback), false).synonyms;
      entries.back().synonyms.insert(entries.back().synonyms.end(), inherited.begin(),
                                     inherited.end());
    }
  }
  return entries;
}

Result<broker::ConfigEntries> describe_settings(const Holdings& holdings, int8_t type,
                                                const std::string& name) {
  const metadata::ClusterImage& image = *holdings.image;
  const NodeId own = holdings.survey.directories.front().node_id();
  switch (type) {
  case resource_type::topic:
    return broker::describe_topic_settings(image, image.settings_of(own, {}), name);
  case resource_type::broker:
    return broker::describe_broker_settings(
        image.settings_of(NodeId(parse_number<int32_t>(name).value_or(-1)), {}), name.empty());
  case resource_type::group:
  case resource_type::client_metrics:
    return other_settings(holdings, type, name, image.settings_of(own, {}));
  default:
    return failure(ErrorCode::invalid_request, "only a running broker has these");
  }
}

} // namespace

template <> Result<MetadataResponse> respond(Holdings& holdings, const MetadataRequest& request) {
  const metadata::ClusterImage& image = *holdings.image;
  MetadataResponse response{.controller_id = image.brokers.begin()->first};
  for (const auto& [id, broker] : image.brokers) {
    const auto endpoint = broker.end_points.empty()
                              ? metadata::Broker::BrokerEndpoint{.host = "unknown"}
                              : broker.end_points.front();
    response.brokers.push_back({id, endpoint.host, endpoint.port, broker.rack});
  }
  if (request.topics) {
    for (const auto& topic : *request.topics) {
      response.topics.push_back(describe_topic(holdings, topic.name.value_or("")));
    }
    return response;
  }
  for (const metadata::Topic* topic : image.all_topics()) {
    response.topics.push_back(describe_topic(holdings, topic->name));
  }
  return response;
}

/// All on one page.
template <>
Result<DescribeTopicPartitionsResponse> respond(Holdings& holdings,
                                                const DescribeTopicPartitionsRequest& request) {
  DescribeTopicPartitionsResponse response;
  for (const auto& [name] : request.topics) {
    if (const metadata::Topic* topic = holdings.image->topics.find(name)) {
      response.topics.push_back({ErrorCode::none, name, topic->id, is_internal_topic(name)});
      auto& partitions = response.topics.back().partitions;
      for (const metadata::PartitionState& state : topic->partitions) {
        partitions.push_back({ErrorCode::none, static_cast<int32_t>(partitions.size()),
                              state.leader, state.leader_epoch, state.replicas, state.in_sync,
                              state.eligible_leaders, state.last_known_eligible});
      }
    }
  }
  return response;
}

template <>
Result<ListPartitionReassignmentsResponse>
respond(Holdings& holdings, const ListPartitionReassignmentsRequest& request) {
  return controller::decide({.image = *holdings.image, .sessions = {}}, request).response;
}

template <>
Result<DescribeConfigsResponse> respond(Holdings& holdings, const DescribeConfigsRequest& request) {
  return broker::describe_configs(request, [&](const DescribeConfigsRequest::Resource& resource) {
    return describe_settings(holdings, resource.resource_type, resource.resource_name);
  });
}

template <>
Result<ListConfigResourcesResponse> respond(Holdings& holdings,
                                            const ListConfigResourcesRequest& request) {
  ListConfigResourcesResponse response;
  for (const auto& [resource, settings] : holdings.survey.metadata.other_configs) {
    if (std::ranges::count(request.resource_types, resource.first) > 0) {
      response.config_resources.push_back({resource.second, resource.first});
    }
  }
  return response;
}

template <>
Result<DescribeAclsResponse> respond(Holdings& holdings, const DescribeAclsRequest& request) {
  return security::describe(*holdings.image->policies, request);
}

template <>
Result<DescribeClientQuotasResponse> respond(Holdings& holdings,
                                             const DescribeClientQuotasRequest& request) {
  return security::describe(*holdings.image->policies, request);
}

template <>
Result<DescribeUserScramCredentialsResponse>
respond(Holdings& holdings, const DescribeUserScramCredentialsRequest& request) {
  return security::describe(*holdings.image->policies, request);
}

} // namespace beck::inspect
