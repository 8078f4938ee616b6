#include "base/text.h"
#include "config/group_config.h"
#include "controller/config_edits.h"
#include "controller/decisions.h"
#include "controller/duplicates.h"
#include "metadata/features.h"
#include "protocol/constants.h"
#include "protocol/topic_name.h"

#include <algorithm>

// Changing the dynamic settings of topics, brokers and groups.

namespace beck::controller {
namespace {

namespace operation = protocol::config_operation;
namespace resource_type = protocol::resource_type;
using protocol::IncrementalAlterConfigsRequest;
using protocol::IncrementalAlterConfigsResponse;
using Resource = IncrementalAlterConfigsRequest::AlterConfigsResource;
using Change = IncrementalAlterConfigsRequest::AlterableConfig;

constexpr ErrorCode invalid_request = ErrorCode::invalid_request;

Status check_resource(const metadata::ClusterImage& image, const Resource& resource) {
  const std::string& name = resource.resource_name;
  switch (resource.resource_type) {
  case resource_type::topic:
    if (image.topics.find(name) == nullptr) {
      BECK_TRY(protocol::check_topic_name(name));
      return failure(ErrorCode::unknown_topic_or_partition, "there is no topic '{}'", name);
    }
    return {};
  case resource_type::broker:
    if (const NodeId id(parse_number<int32_t>(name).value_or(-1));
        !name.empty() && (!(image.brokers.contains(id) || image.controllers.contains(id)) ||
                          std::to_string(id.value) != name)) {
      return failure(invalid_request, "there is no broker with the id '{}'", name);
    }
    return {};
  case resource_type::group:
    return name.empty() ? failure(invalid_request, "a group's name cannot be empty") : Status();
  default:
    return config::unsupported_resource(resource.resource_type);
  }
}

Status check_broker_change(const DecisionContext& situation, const protocol::ConfigRecord& record) {
  const metadata::ClusterImage& image = situation.image;
  // Eligible leaders are only sound while all brokers agree on this (KIP-966).
  if (record.name == "min.insync.replicas" &&
      image.feature_level(metadata::eligible_leaders_feature) > 0 &&
      (!record.resource_name.empty() || !record.value)) {
    return failure(ErrorCode::invalid_config,
                   "min.insync.replicas can be set for a topic or for all brokers, and the "
                   "latter cannot be removed");
  }
  if (!record.value) {
    return {};
  }
  BECK_TRY(check_broker_setting_name(image, situation.settings, record.resource_name, record.name));
  return config::check_dynamic_broker_setting(record.name, *record.value);
}

/// `replaces_all` starts from no settings, as the older API does.
Status alter(const DecisionContext& situation, const Resource& resource, bool replaces_all,
             Records& records) {
  const metadata::ClusterImage& image = situation.image;
  BECK_TRY(situation.access.check_on_settings(security::Operation::alter_configs,
                                              resource.resource_type, resource.resource_name));
  if (!repeated_keys(resource.configs, &Change::name).empty()) {
    return failure(invalid_request, "the request names a setting twice");
  }
  BECK_TRY(check_resource(image, resource));
  const Properties& before = image.configs_of(resource.resource_type, resource.resource_name);
  Properties after = replaces_all ? Properties() : before;
  for (const Change& change : resource.configs) {
    BECK_TRY(edit_config(resource.resource_type, change, after));
  }

  std::vector<protocol::ConfigRecord> changes;
  for (const auto& [name, value] : before) {
    if (!after.contains(name)) {
      changes.push_back({resource.resource_type, resource.resource_name, name, std::nullopt});
    }
  }
  for (const auto& [name, value] : after) {
    if (const auto old = before.find(name); old == before.end() || old->second != value) {
      changes.push_back({resource.resource_type, resource.resource_name, name, value});
    }
  }
  if (resource.resource_type == resource_type::topic) {
    BECK_TRY(config::check_topic_overrides(after));
  } else if (resource.resource_type == resource_type::group) {
    BECK_TRY(config::check_group_overrides(situation.settings, after));
  } else {
    for (const protocol::ConfigRecord& change : changes) {
      BECK_TRY(check_broker_change(situation, change));
    }
  }
  records.insert(records.end(), changes.begin(), changes.end());
  // Under another minimum, records may be committed that those who are eligible lack (KIP-966).
  if (image.feature_level(metadata::eligible_leaders_feature) > 0 &&
      std::ranges::count(changes, "min.insync.replicas", &protocol::ConfigRecord::name) > 0) {
    const bool is_topic = resource.resource_type == resource_type::topic;
    records.emplace_back(protocol::ClearElrRecord{is_topic ? resource.resource_name : ""});
  }
  return {};
}

template <class Response>
Decision<Response> alter_all(const DecisionContext& situation,
                             const std::vector<Resource>& resources, bool replaces_all,
                             bool validate_only) {
  const auto key_of = [](const Resource& each) {
    return std::pair(each.resource_type, each.resource_name);
  };
  const auto repeated = repeated_keys(resources, key_of);
  Decision<Response> decision;
  for (const Resource& resource : resources) {
    auto& result = decision.response.responses.emplace_back();
    result.resource_type = resource.resource_type;
    result.resource_name = resource.resource_name;
    set_outcome(result, repeated.contains(key_of(resource))
                            ? failure(invalid_request, "the request names the resource twice")
                            : alter(situation, resource, replaces_all, decision.records));
  }
  if (validate_only) {
    decision.records.clear();
  }
  return decision;
}

} // namespace

Decision<IncrementalAlterConfigsResponse> decide(const DecisionContext& situation,
                                                 const IncrementalAlterConfigsRequest& request) {
  return alter_all<IncrementalAlterConfigsResponse>(situation, request.resources, false,
                                                    request.validate_only);
}

Decision<protocol::AlterConfigsResponse> decide(const DecisionContext& situation,
                                                const protocol::AlterConfigsRequest& request) {
  std::vector<Resource> resources;
  for (const auto& given : request.resources) {
    Resource& resource = resources.emplace_back(Resource{given.resource_type, given.resource_name});
    for (const auto& config : given.configs) {
      resource.configs.push_back({config.name, operation::set, config.value});
    }
  }
  return alter_all<protocol::AlterConfigsResponse>(situation, resources, true,
                                                   request.validate_only);
}

} // namespace beck::controller
