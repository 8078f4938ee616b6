#include "metadata/config_description.h"

#include "config/group_config.h"
#include "protocol/constants.h"
#include "protocol/topic_name.h"

#include <algorithm>
#include <set>

namespace beck::metadata {

using namespace protocol;

namespace {

/// A setting that is in no table may be a plug-in's password, so its value is not shown.
void add_unknown(const Properties& layer, int8_t source, ConfigEntries& entries) {
  for (const auto& [name, value] : layer) {
    if (config::find_broker_setting(name) == nullptr &&
        std::ranges::count(entries, name, &ConfigEntry::name) == 0) {
      const config::Setting* known = config::find_prefixed_setting(name);
      const bool is_secret = known == nullptr || known->type == config::Type::password;
      const auto shown = is_secret ? std::nullopt : std::optional(value);
      entries.push_back(
          {name, shown, known == nullptr, source, is_secret, {{name, shown, source}}});
    }
  }
}

} // namespace

ConfigEntry entry_of(const config::Setting& setting, const config::Resolved& resolved,
                     bool is_read_only) {
  const bool is_secret = setting.type == config::Type::password;
  const auto shown = [&](std::optional<std::string> value) {
    return is_secret ? std::nullopt : std::move(value);
  };
  ConfigEntry entry{std::string(setting.name),
                    shown(resolved.value),
                    is_read_only,
                    resolved.source(),
                    is_secret,
                    {},
                    static_cast<int8_t>(setting.type),
                    std::string(setting.summary)};
  for (const config::Origin& origin : resolved.origins) {
    entry.synonyms.push_back({origin.name, shown(origin.value), origin.source});
  }
  return entry;
}

Result<ConfigEntries> describe_topic_settings(const metadata::ClusterImage& image,
                                              const config::BrokerSettings& settings,
                                              const std::string& name) {
  BECK_TRY(check_topic_name(name));
  if (image.topics.find(name) == nullptr) {
    return failure(ErrorCode::unknown_topic_or_partition, "there is no topic '{}'", name);
  }
  const Properties& overrides = image.configs_of(resource_type::topic, name);
  ConfigEntries entries;
  for (const config::Setting& setting : config::topic_settings()) {
    if (!setting.is_hidden || overrides.contains(setting.name)) {
      entries.push_back(entry_of(setting, settings.resolve_for_topic(setting, overrides), false));
    }
  }
  return entries;
}

Result<ConfigEntries> describe_group_settings(const metadata::ClusterImage& image,
                                              const config::BrokerSettings& settings,
                                              const std::string& name) {
  if (name.empty()) {
    return failure(ErrorCode::invalid_request, "a group's name cannot be empty");
  }
  const Properties& overrides = image.configs_of(resource_type::group, name);
  ConfigEntries entries;
  for (const config::Setting& setting : config::group_settings()) {
    config::Resolved resolved = settings.resolve_for_topic(setting, overrides);
    if (resolved.source() == config_source::dynamic_topic) {
      resolved.origins.front().source = config_source::dynamic_group;
    }
    if (setting.inherits.empty()) {
      resolved.origins.push_back(
          {std::string(setting.name), setting.default_value, config_source::built_in});
    }
    entries.push_back(entry_of(setting, resolved, false));
  }
  return entries;
}

ConfigEntries describe_broker_settings(const config::BrokerSettings& settings,
                                       bool is_cluster_wide) {
  const config::BrokerSettings cluster_wide{.cluster_wide = settings.cluster_wide};
  ConfigEntries entries;
  for (const auto table : config::broker_setting_tables()) {
    for (const config::Setting& setting : table) {
      config::Resolved resolved = (is_cluster_wide ? cluster_wide : settings).resolve(setting);
      if (is_cluster_wide) {
        std::erase_if(resolved.origins, [](const config::Origin& origin) {
          return origin.source != config_source::dynamic_default_broker;
        });
      }
      if (!resolved.origins.empty() || !is_cluster_wide) {
        if (!setting.is_hidden || resolved.source() != config_source::built_in) {
          entries.push_back(entry_of(setting, resolved, !setting.is_dynamic));
        }
      }
    }
  }
  if (!is_cluster_wide) {
    add_unknown(settings.own, config_source::dynamic_broker, entries);
  }
  add_unknown(settings.cluster_wide, config_source::dynamic_default_broker, entries);
  return entries;
}

DescribeConfigsResponse describe_configs(const DescribeConfigsRequest& request,
                                         const ResourceDescriber& describe) {
  DescribeConfigsResponse response;
  // Repeats would let a small request ask for an endless answer.
  std::set<std::pair<int8_t, std::string_view>> seen;
  for (const auto& resource : request.resources) {
    if (!seen.emplace(resource.resource_type, resource.resource_name).second) {
      continue;
    }
    auto entries = describe(resource);
    response.results.push_back({entries.code(), entries ? "" : entries.error().message,
                                resource.resource_type, resource.resource_name});
    // Both no list and an empty one mean every setting.
    const auto keys = resource.configuration_keys.value_or(std::vector<std::string>());
    for (ConfigEntry& entry : entries ? *std::move(entries) : ConfigEntries()) {
      if (!request.include_synonyms) {
        entry.synonyms.clear();
      }
      if (!request.include_documentation) {
        entry.documentation.reset();
      }
      if (keys.empty() || std::ranges::count(keys, entry.name) > 0) {
        response.results.back().configs.push_back(std::move(entry));
      }
    }
  }
  return response;
}

protocol::DescribeConfigsResponse describe_configs(const protocol::DescribeConfigsRequest& request,
                                                   const metadata::ClusterImage& image,
                                                   const config::BrokerSettings& settings,
                                                   NodeId self, const security::Access& access) {
  using Resource = protocol::DescribeConfigsRequest::Resource;
  return describe_configs(request, [&](const Resource& resource) -> Result<ConfigEntries> {
    const std::string& name = resource.resource_name;
    BECK_TRY(access.check_on_settings(security::Operation::describe_configs, resource.resource_type,
                                      name));
    if (resource.resource_type == protocol::resource_type::topic) {
      return describe_topic_settings(image, settings, name);
    }
    if (resource.resource_type == protocol::resource_type::group) {
      return describe_group_settings(image, settings, name);
    }
    if (resource.resource_type != protocol::resource_type::broker) {
      return config::unsupported_resource(resource.resource_type);
    }
    if (!name.empty() && name != std::to_string(self.value)) {
      return failure(ErrorCode::invalid_request, "this is node {}, and it describes only itself",
                     self);
    }
    return describe_broker_settings(settings, name.empty());
  });
}

} // namespace beck::metadata
