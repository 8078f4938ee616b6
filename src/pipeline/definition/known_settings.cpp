#include "pipeline/definition/known_settings.h"

#include "base/nearest_match.h"
#include "base/text.h"
#include "client/admin/topics.h"
#include "config/group_config.h"
#include "security/quotas.h"

namespace beck::pipeline::definition {
namespace {

/// The names of one kind of setting.
struct Vocabulary {
  std::string_view kind;
  std::vector<std::string_view> names;

  void add(std::span<const config::Setting> table) {
    std::ranges::transform(table, std::back_inserter(names), &config::Setting::name);
  }

  /// `is_accepted` is asked once about each name that is not among `names`.
  Status check(const ClusterDefinition& cluster, const Settings& settings,
               const auto& is_accepted) {
    for (const auto& [name, setting] : settings) {
      if (std::ranges::count(names, name) > 0) {
        continue;
      }
      if (!is_accepted(name, setting.value)) {
        return cluster.error_at(setting.line, "unknown {} '{}'{}", kind, name,
                                suggestion(name, names));
      }
      names.push_back(name);
    }
    return {};
  }
};

bool is_listed_for(client::Admin& admin, const client::ConfigResource& resource,
                   std::string_view name) {
  const auto config = client::describe_config(admin, resource);
  const client::ConfigEntry* entry = config ? client::find_entry(*config, name) : nullptr;
  return entry != nullptr && !entry->is_sensitive;
}

Status check_broker_names(client::Admin& admin, const ClusterDefinition& cluster) {
  Vocabulary known{"broker setting"};
  for (const auto table : config::broker_setting_tables()) {
    known.add(table);
  }
  return known.check(cluster, cluster.brokers, [&](const std::string& name, const std::string&) {
    return config::find_prefixed_setting(name) != nullptr ||
           (!admin.nodes().empty() &&
            is_listed_for(admin,
                          {protocol::resource_type::broker,
                           std::to_string(admin.nodes().begin()->first.value)},
                          name));
  });
}

Status check_topic_names(client::Admin& admin, const ClusterDefinition& cluster) {
  Vocabulary known{"topic setting"};
  known.add(config::topic_settings());
  for (const auto& each : cluster.topics) {
    const std::string& topic = each.first;
    BECK_TRY(known.check(
        cluster, each.second.config, [&](const std::string& name, const std::string& value) {
          // Only a topic that exists lists its settings.
          return is_listed_for(admin, {protocol::resource_type::topic, topic}, name) ||
                 client::validate_new_topics(admin,
                                             {{.name = topic,
                                               .partitions = 1,
                                               .replication_factor = each.second.replication_factor,
                                               .configs = {{name, value}}}});
        }));
  }
  return {};
}

Status check_group_names(client::Admin& admin, const ClusterDefinition& cluster) {
  Vocabulary known{"group setting"};
  known.add(config::group_settings());
  for (const auto& group : cluster.groups) {
    BECK_TRY(known.check(cluster, group.second, [&](const std::string& name, const std::string&) {
      return is_listed_for(admin, {protocol::resource_type::group, group.first}, name);
    }));
  }
  return {};
}

Status check_quota_names(client::Admin& admin, const ClusterDefinition& cluster) {
  using namespace security::quota_key;
  Vocabulary known{"quota",
                   {produced_bytes, fetched_bytes, request_percentage, mutations, connections}};
  for (const auto& quota : cluster.quotas) {
    BECK_TRY(
        known.check(cluster, quota.second, [&](const std::string& name, const std::string& value) {
          return static_cast<bool>(client::validate_quotas(
              admin, {{quota.first, {{name, parse_number<double>(value)}}}}));
        }));
  }
  return {};
}

} // namespace

Status check_setting_names(client::Admin& admin, const ClusterDefinition& cluster) {
  BECK_TRY(check_broker_names(admin, cluster));
  BECK_TRY(check_topic_names(admin, cluster));
  BECK_TRY(check_group_names(admin, cluster));
  return check_quota_names(admin, cluster);
}

} // namespace beck::pipeline::definition
