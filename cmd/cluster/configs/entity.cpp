#include "cmd/cluster/configs/entity.h"

namespace beck::cmd::configs {
namespace {

namespace resource_type = protocol::resource_type;

/// In the order in which Kafka's script reads their flags; the first is the one that it reports.
constexpr EntityType types[] = {
    {"topics", "topic", "", resource_type::topic},
    {"clients", "client", "client-defaults", 0, "client-id"},
    {"users", "user", "user-defaults", 0, "user"},
    {"brokers", "broker", "broker-defaults", resource_type::broker},
    {"broker-loggers", "broker-logger", "", resource_type::broker_logger},
    {"ips", "ip", "ip-defaults", 0, "ip"},
    {"client-metrics", "client-metrics", "", resource_type::client_metrics},
    {"groups", "group", "", resource_type::group},
};

Result<const EntityType*> type_named(std::string_view plural) {
  std::vector<std::string_view> names;
  for (const EntityType& type : types) {
    if (type.plural == plural) {
      return &type;
    }
    names.push_back(type.plural);
  }
  return usage_error("--entity-type takes one of {}, not '{}'", fmt::join(names, ", "), plural);
}

/// From --topic, --user-defaults and the like.
Entities read_short_flags(const Arguments& arguments) {
  Entities entities;
  for (const EntityType& type : types) {
    if (const auto name = arguments.value(type.flag)) {
      entities.push_back({&type, name});
    }
  }
  for (const EntityType& type : types) {
    if (!type.defaults_flag.empty() && arguments.has(type.defaults_flag)) {
      entities.push_back({&type, ""});
    }
  }
  return entities;
}

/// The first name goes with the first type, wherever they stand.
Result<Entities> read_entity_flags(const Arguments& arguments) {
  Entities entities;
  std::vector<std::string> names;
  for (const auto& [flag, value] : arguments.occurrences()) {
    if (flag == "entity-type") {
      BECK_ASSIGN(entities.emplace_back().type, type_named(value));
    } else if (flag == "entity-name" || flag == "entity-default") {
      names.push_back(value);
    }
  }
  if (entities.empty() && names.empty() && !arguments.operands().empty()) {
    BECK_ASSIGN(entities.emplace_back().type, type_named("topics"));
  }
  names.insert(names.end(), arguments.operands().begin(), arguments.operands().end());
  if (names.size() > entities.size()) {
    return usage_error("each --entity-name or --entity-default needs its own --entity-type");
  }
  for (size_t i = 0; i < names.size(); ++i) {
    entities[i].name = names[i];
  }
  return entities;
}

Status check_entity(const Entity& entity, bool is_altered) {
  const EntityType& type = *entity.type;
  const bool is_loggers = type.resource_type == resource_type::broker_logger;
  if (!entity.name) {
    return is_altered || is_loggers
               ? usage_error("name one of the {} with --entity-name", type.plural)
               : Status();
  }
  if (entity.name->empty()) {
    return type.defaults_flag.empty() ? usage_error("{} have no defaults entity", type.plural)
                                      : Status();
  }
  if ((is_loggers || type.resource_type == resource_type::broker) &&
      !parse_number<int32_t>(*entity.name)) {
    return usage_error("a broker is named by its id, a number, not '{}'", *entity.name);
  }
  return {};
}

} // namespace

Result<Entities> read_entities(const Arguments& arguments) {
  BECK_ASSIGN(Entities entities, read_entity_flags(arguments));
  if (Entities flagged = read_short_flags(arguments); entities.empty()) {
    entities = std::move(flagged);
  } else if (!flagged.empty()) {
    return usage_error("--{} cannot be used with --entity-type or a name", flagged[0].type->flag);
  }
  if (entities.empty()) {
    return usage_error("say whose settings, with --topic, --broker or --entity-type for example");
  }
  const client::QuotaFilter filter = quota_filter_of(entities);
  const bool is_user_and_client =
      entities.size() == 2 && filter.contains("user") && filter.contains("client-id");
  if (entities.size() > 1 && !is_user_and_client) {
    return usage_error("only a user and a client may be named together");
  }
  for (const Entity& entity : entities) {
    BECK_TRY(check_entity(entity, arguments.has("alter")));
  }
  return entities;
}

client::QuotaFilter quota_filter_of(const Entities& entities) {
  client::QuotaFilter filter;
  for (const Entity& entity : entities) {
    filter.emplace(entity.type->quota_type, entity.name);
  }
  return filter;
}

} // namespace beck::cmd::configs
