#include "base/text.h"
#include "controller/decisions.h"
#include "inspect/offline/answers.h"
#include "metadata/config_description.h"
#include "metadata/topic_description.h"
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

MetadataResponse::Topic describe_topic(const DirectoryContents& contents, const std::string& name) {
  const metadata::Topic* topic = contents.image->topics.find(name);
  if (topic == nullptr) {
    return {ErrorCode::unknown_topic_or_partition, name};
  }
  return metadata::describe_topic(*topic, [&](const metadata::PartitionState& state) {
    return metadata::Availability{contents.server_of(state)};
  });
}

/// Only what has been set: beck has no table of the defaults of groups and of client metrics.
metadata::ConfigEntries other_settings(const DirectoryContents& contents, int8_t type,
                                       const std::string& name,
                                       const config::BrokerSettings& settings) {
  const bool is_group = type == resource_type::group;
  const int8_t source =
      is_group ? config_source::dynamic_group : config_source::dynamic_client_metrics;
  const auto& stored = contents.survey.metadata.other_configs;
  metadata::ConfigEntries entries;
  for (const auto& [key, value] :
       stored.contains({type, name}) ? stored.at({type, name}) : Properties()) {
    entries.push_back({key, value, false, source, false, {{key, value, source}}});
    if (const config::Setting* fallback =
            is_group ? config::find_broker_setting("group." + key) : nullptr) {
      const auto inherited =
          metadata::entry_of(*fallback, settings.resolve(*fallback), false).synonyms;
      entries.back().synonyms.insert(entries.back().synonyms.end(), inherited.begin(),
                                     inherited.end());
    }
  }
  return entries;
}

Result<metadata::ConfigEntries> describe_settings(const DirectoryContents& contents, int8_t type,
                                                  const std::string& name) {
  const metadata::ClusterImage& image = *contents.image;
  const NodeId own = contents.survey.directories.front().node_id();
  switch (type) {
  case resource_type::topic:
    return metadata::describe_topic_settings(image, image.settings_of(own, {}), name);
  case resource_type::broker:
    return metadata::describe_broker_settings(
        image.settings_of(NodeId(parse_number<int32_t>(name).value_or(-1)), {}), name.empty());
  case resource_type::group:
  case resource_type::client_metrics:
    return other_settings(contents, type, name, image.settings_of(own, {}));
  default:
    return failure(ErrorCode::invalid_request, "only a running broker has these");
  }
}

} // namespace

template <>
Result<MetadataResponse> respond(DirectoryContents& contents, const MetadataRequest& request) {
  const metadata::ClusterImage& image = *contents.image;
  MetadataResponse response{.controller_id = image.brokers.begin()->first};
  for (const auto& [id, broker] : image.brokers) {
    const auto endpoint = broker.end_points.empty()
                              ? metadata::Broker::BrokerEndpoint{.host = "unknown"}
                              : broker.end_points.front();
    response.brokers.push_back({id, endpoint.host, endpoint.port, broker.rack});
  }
  if (request.topics) {
    for (const auto& topic : *request.topics) {
      response.topics.push_back(describe_topic(contents, topic.name.value_or("")));
    }
    return response;
  }
  for (const metadata::Topic* topic : image.all_topics()) {
    response.topics.push_back(describe_topic(contents, topic->name));
  }
  return response;
}

/// All on one page.
template <>
Result<DescribeTopicPartitionsResponse> respond(DirectoryContents& contents,
                                                const DescribeTopicPartitionsRequest& request) {
  DescribeTopicPartitionsResponse response;
  for (const auto& [name] : request.topics) {
    if (const metadata::Topic* topic = contents.image->topics.find(name)) {
      response.topics.push_back({ErrorCode::none, name, topic->id, is_internal_topic(name)});
      response.topics.back().partitions = metadata::describe_partitions(
          *topic, 0, INT32_MAX, [](const metadata::PartitionState& state) {
            return metadata::Availability{state.leader};
          });
    }
  }
  return response;
}

template <>
Result<ListPartitionReassignmentsResponse>
respond(DirectoryContents& contents, const ListPartitionReassignmentsRequest& request) {
  return controller::decide({.image = *contents.image, .sessions = {}}, request).response;
}

template <>
Result<DescribeConfigsResponse> respond(DirectoryContents& contents,
                                        const DescribeConfigsRequest& request) {
  return metadata::describe_configs(request, [&](const DescribeConfigsRequest::Resource& resource) {
    return describe_settings(contents, resource.resource_type, resource.resource_name);
  });
}

template <>
Result<ListConfigResourcesResponse> respond(DirectoryContents& contents,
                                            const ListConfigResourcesRequest& request) {
  ListConfigResourcesResponse response;
  for (const auto& [resource, settings] : contents.survey.metadata.other_configs) {
    if (std::ranges::count(request.resource_types, resource.first) > 0) {
      response.config_resources.push_back({resource.second, resource.first});
    }
  }
  return response;
}

template <>
Result<DescribeAclsResponse> respond(DirectoryContents& contents,
                                     const DescribeAclsRequest& request) {
  return security::describe(*contents.image->policies, request);
}

template <>
Result<DescribeClientQuotasResponse> respond(DirectoryContents& contents,
                                             const DescribeClientQuotasRequest& request) {
  return security::describe(*contents.image->policies, request);
}

template <>
Result<DescribeUserScramCredentialsResponse>
respond(DirectoryContents& contents, const DescribeUserScramCredentialsRequest& request) {
  return security::describe(*contents.image->policies, request);
}

} // namespace beck::inspect
