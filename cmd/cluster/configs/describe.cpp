#include "base/java_printing.h"
#include "client/admin/groups.h"
#include "client/admin/scram_credentials.h"
#include "cmd/cli/failures.h"
#include "cmd/cluster/configs/entity.h"

namespace beck::cmd::configs {
namespace {

namespace resource_type = protocol::resource_type;
using client::ConfigEntry;
using Names = std::vector<std::string>;

std::string_view source_name(int8_t source) {
  constexpr std::string_view by_number[] = {"UNKNOWN",
                                            "DYNAMIC_TOPIC_CONFIG",
                                            "DYNAMIC_BROKER_CONFIG",
                                            "DYNAMIC_DEFAULT_BROKER_CONFIG",
                                            "STATIC_BROKER_CONFIG",
                                            "DEFAULT_CONFIG",
                                            "DYNAMIC_BROKER_LOGGER_CONFIG",
                                            "DYNAMIC_CLIENT_METRICS_CONFIG",
                                            "DYNAMIC_GROUP_CONFIG"};
  return by_number[source >= 0 && source < std::ssize(by_number) ? source : 0];
}

/// Those that exist, and those that have settings without existing.
Result<Names> list_group_names(client::Admin& admin) {
  auto names = client::list_config_resources(admin, resource_type::group);
  if (names.code() == ErrorCode::unsupported_version ||
      names.code() == ErrorCode::cluster_authorization_failed) {
    names = std::set<std::string>();
  }
  BECK_TRY(names);
  BECK_ASSIGN(const auto groups, client::list_groups(admin));
  for (const client::GroupListing& group : groups) {
    names->insert(group.id);
  }
  return Names(names->begin(), names->end());
}

Result<Names> list_names(client::Admin& admin, int8_t type) {
  Names names;
  if (type == resource_type::group) {
    return list_group_names(admin);
  }
  if (type == resource_type::client_metrics) {
    BECK_ASSIGN(const auto subscriptions, client::list_config_resources(admin, type));
    names.assign(subscriptions.begin(), subscriptions.end());
  } else if (type == resource_type::topic) {
    BECK_ASSIGN(const client::Topics topics, client::list_topics(admin));
    for (const auto& [name, topic] : topics) {
      names.push_back(name);
    }
  } else {
    for (const auto& [node, address] : admin.nodes()) {
      names.push_back(std::to_string(node.value));
    }
    names.emplace_back();
  }
  return names;
}

void print_text(const EntityType& type, const std::string& name, const client::Config& config,
                bool is_all, Output& output) {
  if (name.empty()) {
    output.line("Default configs for {} in the cluster are:", type.plural);
  } else {
    output.line("{} configs for {} {} are:", is_all ? "All" : "Dynamic", type.singular(), name);
  }
  for (const ConfigEntry& entry : config) {
    output.print("  {}={} sensitive={} synonyms={{", entry.name,
                 output.shown(entry.value.value_or("null")), entry.is_sensitive);
    std::string_view separator;
    for (const client::ConfigValue& synonym : entry.synonyms) {
      output.print("{}{}:{}={}", std::exchange(separator, ", "), source_name(synonym.source),
                   synonym.name, output.shown(synonym.value.value_or("null")));
    }
    output.write("}\n");
  }
}

void print_json(const EntityType& type, const std::string& name, const client::Config& config,
                Output& output) {
  for (const ConfigEntry& entry : config) {
    output.json_line([&](JsonWriter& json) {
      json.key("entity_type").string(type.plural).key("entity_name").string(name);
      json.key("name").string(entry.name).key("value");
      entry.value ? json.string(*entry.value) : json.null();
      json.key("source").string(source_name(entry.source));
      json.key("sensitive").boolean(entry.is_sensitive);
    });
  }
}

Status describe_resource(client::Admin& admin, const EntityType& type, const std::string& name,
                         const Arguments& arguments, Output& output) {
  const client::ConfigResource resource{type.resource_type, name};
  BECK_ASSIGN(client::Config config, client::describe_config(admin, resource));
  const bool is_all = arguments.has("all");
  std::erase_if(config, [&](const auto& entry) { return !is_all && !is_set_on(resource, entry); });
  std::ranges::sort(config, {}, &ConfigEntry::name);
  arguments.has("json") ? print_json(type, name, config, output)
                        : print_text(type, name, config, is_all, output);
  return {};
}

Status describe_named(client::Admin& admin, const EntityType& type, const std::string& name,
                      const Arguments& arguments, Output& output) {
  // A broker answers for a group or a subscription of any name, so a missing one is no error.
  const bool may_be_missing = type.resource_type == resource_type::group ||
                              type.resource_type == resource_type::client_metrics;
  if (may_be_missing && !arguments.has_any({"all", "json"})) {
    BECK_ASSIGN(const Names names, list_names(admin, type.resource_type));
    if (std::ranges::count(names, name) == 0) {
      output.line("The {} '{}' doesn't exist and doesn't have dynamic config.", type.singular(),
                  name);
      return {};
    }
  }
  Status described = describe_resource(admin, type, name, arguments, output);
  if (described.code() == ErrorCode::unknown_topic_or_partition) {
    const auto topics = client::list_topics(admin);
    return client::missing_topic(name, topics ? *topics : client::Topics());
  }
  return described;
}

void print_quotas(const client::QuotaEntity& entity, const client::Quotas& quotas, Output& output) {
  std::vector<std::string> parts;
  for (const std::string type : {"user", "client-id", "ip"}) {
    if (const auto part = entity.find(type); part != entity.end()) {
      const std::string label = type == "user" ? "user-principal" : type;
      parts.push_back(part->second.empty() ? "the default " + label
                                           : fmt::format("{} '{}'", label, part->second));
    }
  }
  std::vector<std::string_view> keys;
  for (const auto& [key, value] : quotas) {
    keys.push_back(key);
  }
  std::vector<std::string> settings;
  for (const size_t index : java_hash_map_order(keys, keys.size())) {
    settings.push_back(fmt::format("{}={}", keys[index], java_real(quotas[index].second)));
  }
  output.line("Quota configs for {} are {}", fmt::join(parts, ", "), fmt::join(settings, ", "));
}

void write_quotas(JsonWriter& json, const client::QuotaEntity& entity,
                  const client::Quotas& quotas) {
  json.key("entity").begin_object();
  for (const auto& [type, name] : entity) {
    json.key(type).string(name);
  }
  json.end_object().key("quotas").begin_object();
  for (const auto& [key, value] : quotas) {
    json.key(key).real(value);
  }
  json.end_object();
}

void print_credentials(const std::string& user,
                       const std::vector<client::ScramCredential>& credentials, bool as_json,
                       Output& output) {
  if (as_json) {
    output.json_line([&](JsonWriter& json) {
      json.key("entity").begin_object().key("user").string(user).end_object();
      json.key("scram_iterations").begin_object();
      for (const client::ScramCredential& credential : credentials) {
        json.key(name_of(credential.mechanism)).number(credential.iterations);
      }
      json.end_object();
    });
    return;
  }
  output.print("SCRAM credential configs for user-principal '{}' are ", user);
  std::string_view separator;
  for (const client::ScramCredential& credential : credentials) {
    output.print("{}{}=iterations={}", std::exchange(separator, ", "),
                 name_of(credential.mechanism), credential.iterations);
  }
  output.write("\n");
}

Status describe_clients(client::Admin& admin, const Entities& entities, bool as_json,
                        Output& output) {
  BECK_ASSIGN(const auto all_quotas, client::describe_quotas(admin, quota_filter_of(entities)));
  for (const auto& entry : all_quotas) {
    if (as_json) {
      output.json_line([&](JsonWriter& json) { write_quotas(json, entry.first, entry.second); });
    } else {
      print_quotas(entry.first, entry.second, output);
    }
  }
  if (entities.size() == 1 && entities[0].type->plural == "users" && entities[0].name != "") {
    BECK_ASSIGN(const auto users, client::describe_scram_credentials(admin, entities[0].name));
    for (const auto& [user, credentials] : users) {
      print_credentials(user, credentials, as_json, output);
    }
  }
  return {};
}

} // namespace

Status describe(client::Admin& admin, const Entities& entities, const Arguments& arguments,
                Output& output) {
  const auto& [type, name] = entities.front();
  if (type->resource_type == 0) {
    return describe_clients(admin, entities, arguments.has("json"), output);
  }
  BECK_TRY(client::check_has_resource_type(admin, type->resource_type));
  if (name) {
    return describe_named(admin, *type, *name, arguments, output);
  }
  BECK_ASSIGN(const Names names, list_names(admin, type->resource_type));
  Failures failures(output);
  for (const std::string& each : names) {
    const Status described = describe_resource(admin, *type, each, arguments, output);
    // A topic may have been deleted since it was listed.
    if (described.code() != ErrorCode::unknown_topic_or_partition) {
      failures.check(described);
    }
  }
  return failures.status();
}

} // namespace beck::cmd::configs
