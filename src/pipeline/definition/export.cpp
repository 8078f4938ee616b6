#include "pipeline/definition/export.h"

#include "pipeline/copy/source_topics.h"
#include "pipeline/definition/cluster_state.h"
#include "pipeline/definition/definition_file.h"
#include "pipeline/definition/file_keys.h"
#include "pipeline/schemas/schema_text.h"
#include "protocol/topic_name.h"

namespace beck::pipeline::definition {
namespace {

/// A reassignment sets these for as long as it runs, and they name this cluster's brokers.
bool is_throttle(std::string_view name) {
  return name.ends_with(".replication.throttled.replicas");
}

/// Why the file cannot have this version, if so.
std::optional<std::string_view> obstacle_in(const registry::Definition& schema) {
  if (!schema.rule_set.empty()) {
    return "it has a rule set";
  }
  if (schema.metadata && !schema.metadata->sensitive.empty()) {
    return "its metadata has sensitive properties";
  }
  return std::nullopt;
}

struct Exporter {
  client::Admin& admin;
  registry::RegistryClient& registry;
  Export result;

  void omit_secret(std::string_view name, std::string_view whose) {
    result.omissions.push_back(
        fmt::format("left out {} of {}, which may be a secret", name, whose));
  }

  Settings without_secrets(Settings settings, std::string_view whose) {
    std::erase_if(settings, [&](const auto& each) {
      const bool is_secret = is_secret_setting(each.first, each.second.value);
      if (is_secret) {
        omit_secret(each.first, whose);
      }
      return is_secret;
    });
    return settings;
  }

  Status add_brokers() {
    const client::ConfigResource defaults{protocol::resource_type::broker, ""};
    BECK_ASSIGN(const client::Config config, client::describe_config(admin, defaults));
    for (const client::ConfigEntry& entry : config) {
      if (entry.is_sensitive && is_set_on(defaults, entry)) {
        omit_secret(entry.name, "the brokers");
      }
    }
    result.cluster.brokers = without_secrets(own_settings(defaults, config), "the brokers");
    return {};
  }

  Status add_topics() {
    BECK_ASSIGN(client::Topics topics, client::list_topics(admin));
    std::erase_if(topics, [](const auto& each) {
      return each.second.is_internal || each.first == protocol::schemas_topic ||
             each.first == protocol::copy_progress_topic;
    });
    BECK_ASSIGN(result.cluster.topics, define_topics(admin, topics));
    for (auto& [name, topic] : result.cluster.topics) {
      std::erase_if(topic.config, [](const auto& each) { return is_throttle(each.first); });
      topic.config = without_secrets(std::move(topic.config), fmt::format("topic '{}'", name));
    }
    return {};
  }

  Status add_groups() {
    constexpr int8_t type = protocol::resource_type::group;
    BECK_ASSIGN(const auto names, client::list_config_resources(admin, type));
    BECK_ASSIGN(const auto configs, client::describe_configs(admin, type, names));
    for (const auto& [name, config] : configs) {
      Settings settings =
          without_secrets(own_settings({type, name}, config), fmt::format("group '{}'", name));
      if (!settings.empty()) {
        result.cluster.groups[name] = std::move(settings);
      }
    }
    return {};
  }

  Status add_acls() {
    BECK_ASSIGN(const client::Acls acls, client::describe_acls(admin, {}));
    for (const security::Acl& acl : acls) {
      if (acl.check()) {
        result.cluster.acls.insert(acl);
      } else {
        result.omissions.push_back(
            fmt::format("left out an ACL of {} on '{}', which is of a kind that beck does not know",
                        acl.principal, acl.resource_name));
      }
    }
    return {};
  }

  Status add_quotas() {
    BECK_ASSIGN(const auto all, client::describe_all_quotas(admin));
    for (const auto& [entity, quotas] : all) {
      if (std::ranges::all_of(entity, [](const auto& part) {
            return std::ranges::count(quota_entity_keys, part.first, &QuotaEntityKey::type) > 0;
          })) {
        result.cluster.quotas[entity] = settings_of(quotas);
      } else {
        result.omissions.push_back(
            fmt::format("left out the quotas of {}, which is of a kind that beck does not know",
                        client::text_of(entity)));
      }
    }
    return {};
  }

  Status add_level(const std::string& subject) {
    BECK_ASSIGN(const auto config, registry.own_config(subject));
    if (config && config->level != nullptr) {
      result.cluster.subjects[subject].level = config->level;
    }
    if (config && (config->normalizes == true || config->alias || config->compatibility_group ||
                   config->default_metadata || config->override_metadata)) {
      result.omissions.push_back(fmt::format(
          "left out the settings of the subject '{}' other than its compatibility level", subject));
    }
    return {};
  }

  Status add_schemas() {
    auto versions = registry.all_versions(false);
    if (versions.code() == ErrorCode::unknown_topic_or_partition) {
      return {};
    }
    BECK_TRY(versions);
    std::ranges::sort(*versions, {}, &registry::Version::key);
    std::set<std::string> omitted;
    for (const registry::Version& version : *versions) {
      const auto obstacle = obstacle_in(version.definition);
      if (obstacle && omitted.insert(version.key.subject).second) {
        result.omissions.push_back(
            fmt::format("left out the subject '{}': {}", version.key.subject, *obstacle));
      }
    }
    std::erase_if(*versions, [&](const auto& each) { return omitted.contains(each.key.subject); });
    add_versions(*versions);
    std::set<std::string> scopes;
    for (const registry::Version& version : *versions) {
      scopes.insert({version.key.subject, registry::qualify(version.context(), "")});
    }
    scopes.erase("");
    for (const std::string& scope : scopes) {
      BECK_TRY(add_level(scope));
    }
    BECK_ASSIGN(const std::string name, registry.compatibility_level(""));
    BECK_ASSIGN(const auto* level, registry::compatibility_level_named(name));
    // So an unused registry exports as no registry does.
    if (!versions->empty() || level->name != registry::compatibility_levels[0].name) {
      result.cluster.registry_level = level;
    }
    return {};
  }

  /// `versions` are in order.
  void add_versions(const std::vector<registry::Version>& versions) {
    std::map<std::string, int32_t> counts;
    std::map<registry::VersionKey, int32_t> places;
    for (const registry::Version& version : versions) {
      places[version.key] = ++counts[version.key.subject];
    }
    for (const registry::Version& version : versions) {
      registry::Definition schema = version.definition;
      schema.text = readable_text(schema);
      for (registry::SchemaReference& reference : schema.references) {
        const auto place = places.find(reference.key_in(version.context()));
        reference.version = place == places.end() ? reference.version : place->second;
      }
      SubjectDefinition& subject = result.cluster.subjects[version.key.subject];
      subject.versions.push_back(
          {.format = version.definition.format, .schema = std::move(schema)});
      subject.history_size = subject.versions.size();
    }
  }
};

} // namespace

Result<Export> export_cluster(client::Admin& admin, registry::RegistryClient& registry,
                              const std::vector<std::string>& parts) {
  constexpr std::pair<std::string_view, Status (Exporter::*)()> steps[] = {
      {"brokers", &Exporter::add_brokers}, {"topics", &Exporter::add_topics},
      {"groups", &Exporter::add_groups},   {"acls", &Exporter::add_acls},
      {"quotas", &Exporter::add_quotas},   {"schemas", &Exporter::add_schemas}};
  Exporter exporter{admin, registry};
  for (const auto& [part, add] : steps) {
    const Status added = std::ranges::count(parts, part) > 0 ? (exporter.*add)() : Status();
    if (added.code() == ErrorCode::unsupported_version) {
      exporter.result.omissions.push_back(
          fmt::format("left out the {}: {}", part, added.error().message));
    } else if (!added && added.code() != ErrorCode::security_disabled) {
      return failure(added.code(), "{}; to export the rest, name parts other than {} with --only",
                     added.error().message, part);
    }
  }
  return std::move(exporter.result);
}

} // namespace beck::pipeline::definition
