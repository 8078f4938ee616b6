#include "client/admin/configs.h"

#include "base/text.h"
#include "client/admin/batches.h"
#include "protocol/api/describe_configs.h"
#include "protocol/api/describe_groups.h"
#include "protocol/api/incremental_alter_configs.h"
#include "protocol/api/list_config_resources.h"
#include "protocol/api/list_partition_reassignments.h"

namespace beck::client {
namespace {

namespace resource_type = protocol::resource_type;
namespace config_source = protocol::config_source;
using protocol::DescribeConfigsRequest;

/// A broker alone knows its static settings and its loggers, and can check changes to them.
Route route_for(const ConfigResource& resource) {
  const bool is_of_a_node =
      resource.type == resource_type::broker || resource.type == resource_type::broker_logger;
  const auto node = parse_number<int32_t>(resource.name);
  return is_of_a_node && node ? Route::to(NodeId(*node)) : Route::any();
}

std::string name_of(const ConfigResource& resource) {
  if (resource.type == resource_type::broker && !resource.name.empty()) {
    return fmt::format("the settings of broker {}", resource.name);
  }
  return resource.name.empty() ? "the default settings"
                               : fmt::format("the settings of '{}'", resource.name);
}

Result<Config> config_in(const protocol::DescribeConfigsResponse::DescribeConfigsResult& result) {
  BECK_TRY(check(result.error_code,
                 "cannot get " + name_of({result.resource_type, result.resource_name}),
                 result.error_message));
  Config config;
  for (const auto& entry : result.configs) {
    config.push_back({{entry.name, entry.value, entry.config_source}, entry.is_sensitive});
    for (const auto& synonym : entry.synonyms) {
      config.back().synonyms.push_back({synonym.name, synonym.value, synonym.source});
    }
  }
  return config;
}

Result<Config> describe_at(Admin& admin, const Route& route, const ConfigResource& resource) {
  const DescribeConfigsRequest request{{{resource.type, resource.name, std::nullopt}}, true};
  BECK_ASSIGN(auto response, admin.send(route, request));
  BECK_ASSIGN(const auto* result, only(response.results));
  return config_in(*result);
}

/// The first of each.
std::vector<std::string> distinct_items(std::string_view list) {
  std::vector<std::string> items = split_list(list);
  std::set<std::string> seen;
  std::erase_if(items, [&](const std::string& item) { return !seen.insert(item).second; });
  return items;
}

bool shows(const ConfigResource& resource, const Config& config, const ConfigChanges& changes) {
  return std::ranges::all_of(config, [&](const ConfigEntry& entry) {
    const auto set = changes.set.find(entry.name);
    if (set == changes.set.end()) {
      return !changes.remove.contains(entry.name) || !is_set_on(resource, entry);
    }
    // The first synonym has the value that is set on this resource.
    const auto& written = entry.synonyms.empty() ? entry.value : entry.synonyms.front().value;
    return is_set_on(resource, entry) && (!written || is_same_value(*written, set->second));
  });
}

void await_changes(Admin& admin, const ConfigResource& resource, const ConfigChanges& changes) {
  const Route owner = route_for(resource);
  admin.await_propagation([&](NodeId node) -> Result<bool> {
    if (owner.kind == Route::Kind::node && owner.node != node) {
      return true;
    }
    BECK_ASSIGN(const Config config, describe_at(admin, Route::to(node), resource));
    // Of the defaults for all brokers, only those that are set are listed.
    const bool lacks_one =
        resource.name.empty() && std::ranges::any_of(changes.set, [&](auto& set) {
          return std::ranges::count(config, set.first, &ConfigEntry::name) == 0;
        });
    return !lacks_one && shows(resource, config, changes);
  });
}

Status send_changes(Admin& admin, const ChangesByResource& all, bool only_validates) {
  using Request = protocol::IncrementalAlterConfigsRequest;
  using Resource = decltype(Request::resources)::value_type;
  if (all.empty()) {
    return {};
  }
  std::vector<Resource> resources;
  for (const auto& [resource, changes] : all) {
    auto& configs = resources.emplace_back(Resource{resource.type, resource.name}).configs;
    for (const std::string& name : changes.remove) {
      configs.push_back({name, protocol::config_operation::remove});
    }
    for (const auto& [name, value] : changes.set) {
      configs.push_back({name, protocol::config_operation::set, value});
    }
  }
  // Loggers are a node's own. All else is in the metadata, which the active controller writes.
  const ConfigResource& first = all.begin()->first;
  const bool is_local = first.type == resource_type::broker_logger;
  const bool asks_brokers = admin.endpoint() == Admin::Endpoint::brokers;
  const Route route = is_local || asks_brokers ? route_for(first) : Route::controller();
  const auto records_of = [](const Resource& each) { return 1 + std::ssize(each.configs); };
  return in_batches<Resource>(resources, records_of, [&](std::span<const Resource> batch) {
    const Request request{{batch.begin(), batch.end()}, only_validates};
    return admin.call(route, request, [&](const auto& response) -> Status {
      for (const auto& result : response.responses) {
        BECK_TRY(check(result.error_code,
                       "cannot change " + name_of({result.resource_type, result.resource_name}),
                       result.error_message));
      }
      return check_result_count(response.responses.size(), batch.size());
    });
  });
}

} // namespace

const ConfigEntry* find_entry(const Config& config, std::string_view name) {
  const auto found = std::ranges::find(config, name, &ConfigEntry::name);
  return found == config.end() ? nullptr : &*found;
}

std::string value_in(const Config& config, std::string_view name) {
  const ConfigEntry* entry = find_entry(config, name);
  return entry == nullptr ? "" : entry->value.value_or("");
}

bool is_same_value(std::string_view shown, std::string_view given) {
  shown = trim(shown);
  given = trim(given);
  if (const std::string word = to_lower(shown); word == "true" || word == "false") {
    return word == to_lower(given);
  }
  if (parse_number<int64_t>(shown) && parse_number<int64_t>(given)) {
    return parse_number<int64_t>(shown) == parse_number<int64_t>(given);
  }
  const auto number = parse_number<double>(shown);
  return distinct_items(shown) == distinct_items(given) ||
         (number && number == parse_number<double>(given));
}

Status check_has_resource_type(Admin& admin, int8_t type) {
  // No version of DescribeConfigs marks a new type, but each came in one release with another API.
  const auto came_with = [&](const protocol::Schema& request, protocol::Version version,
                             std::string_view what, std::string_view release) -> Status {
    Status served = admin.check_serves(request, version);
    if (served.code() == ErrorCode::unsupported_version) {
      return failure(served.code(), "the broker has no settings for {}; that needs Kafka {}", what,
                     release);
    }
    return served;
  };
  if (admin.endpoint() != Admin::Endpoint::brokers) {
    return {};
  }
  switch (type) {
  case resource_type::broker_logger:
    return came_with(protocol::ListPartitionReassignmentsRequest::schema, 0, "loggers",
                     "2.4 or later");
  case resource_type::client_metrics:
    return came_with(protocol::ListConfigResourcesRequest::schema, 0, "client metrics",
                     "3.7 or later, with KRaft");
  case resource_type::group:
    return came_with(protocol::DescribeGroupsRequest::schema, 6, "groups", "4.0 or later");
  default:
    return {};
  }
}

Result<Config> describe_config(Admin& admin, const ConfigResource& resource) {
  return admin.retry_for_value([&] { return describe_at(admin, route_for(resource), resource); });
}

Result<std::map<std::string, Config>> describe_configs(Admin& admin, int8_t type,
                                                       const std::set<std::string>& names) {
  DescribeConfigsRequest request;
  for (const std::string& name : names) {
    request.resources.push_back({type, name, std::nullopt});
  }
  std::map<std::string, Config> configs;
  if (names.empty()) {
    return configs;
  }
  BECK_TRY(admin.call(Route::any(), request, [&](const auto& response) -> Status {
    for (const auto& result : response.results) {
      if (result.error_code != ErrorCode::unknown_topic_or_partition) {
        BECK_ASSIGN(configs[result.resource_name], config_in(result));
      }
    }
    return {};
  }));
  return configs;
}

Result<std::map<std::string, Config>> describe_topic_configs(Admin& admin,
                                                             const std::set<std::string>& topics) {
  return describe_configs(admin, resource_type::topic, topics);
}

Status alter_configs(Admin& admin, const ChangesByResource& changes) {
  BECK_TRY(send_changes(admin, changes, false));
  if (changes.empty() || admin.endpoint() != Admin::Endpoint::brokers) {
    return {};
  }
  // A broker applies the records of one request together, so the last resource tells of them all.
  if (const auto& [resource, last] = *changes.rbegin();
      resource.type != resource_type::broker_logger) {
    await_changes(admin, resource, last);
  }
  return {};
}

Status alter_config(Admin& admin, const ConfigResource& resource, const ConfigChanges& changes) {
  return alter_configs(admin, {{resource, changes}});
}

Status validate_configs(Admin& admin, const ChangesByResource& changes) {
  return send_changes(admin, changes, true);
}

Status validate_config(Admin& admin, const ConfigResource& resource, const ConfigChanges& changes) {
  return validate_configs(admin, {{resource, changes}});
}

Result<std::set<std::string>> list_config_resources(Admin& admin, int8_t type) {
  std::set<std::string> names;
  const auto read = [&](const auto& response) {
    for (const auto& resource : response.config_resources) {
      names.insert(resource.resource_name);
    }
    return check(response.error_code, "cannot list what has settings");
  };
  // Version 0 takes no type, and lists client metrics.
  const protocol::Version oldest = type == resource_type::client_metrics ? 0 : 1;
  BECK_TRY(admin.call(Route::any(), protocol::ListConfigResourcesRequest{{type}}, read, {oldest}));
  return names;
}

bool is_set_on(const ConfigResource& resource, const ConfigEntry& entry) {
  switch (resource.type) {
  case resource_type::topic:
    return entry.source == config_source::dynamic_topic;
  case resource_type::broker:
    return entry.source == (resource.name.empty() ? config_source::dynamic_default_broker
                                                  : config_source::dynamic_broker);
  case resource_type::client_metrics:
    return entry.source == config_source::dynamic_client_metrics;
  case resource_type::group:
    return entry.source == config_source::dynamic_group;
  default:
    return true;
  }
}

} // namespace beck::client
