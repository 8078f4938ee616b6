#include "pipeline/definition/plan.h"

#include "base/exit_status.h"
#include "base/readable.h"
#include "base/text.h"
#include "client/admin/setting_units.h"
#include "pipeline/definition/cluster_state.h"
#include "pipeline/definition/initial_records.h"
#include "pipeline/definition/known_settings.h"
#include "protocol/topic_name.h"
#include "security/acl_names.h"

namespace beck::pipeline::definition {
namespace {

/// Those of `wanted` that `current` lacks. It adds a field to `change` for each.
Properties missing_settings(const Settings& wanted, const Settings& current, Change& change) {
  Properties missing;
  for (const auto& [name, setting] : wanted) {
    const auto old = current.find(name);
    if (old != current.end() && client::is_same_value(old->second.value, setting.value)) {
      continue;
    }
    missing[name] = setting.value;
    change.fields.push_back({.name = name, .to = client::with_unit(name, setting.value)});
    if (old != current.end()) {
      change.fields.back().from = client::with_unit(name, old->second.value);
    }
  }
  return missing;
}

std::set<std::string> names_in(const auto& by_name) {
  std::set<std::string> names;
  for (const auto& [name, value] : by_name) {
    names.insert(name);
  }
  return names;
}

/// "allow User:alice Read on topic 'orders'".
std::string acl_text(const security::Acl& acl) {
  return fmt::format("{} {} {} on {}{} '{}'{}", to_lower(script_name_of(acl.permission)),
                     acl.principal, choice_of(acl.operation),
                     to_lower(script_name_of(acl.resource_type)),
                     acl.pattern_type == security::PatternType::prefixed ? " prefix" : "",
                     acl.resource_name, acl.host == security::wildcard ? "" : " from " + acl.host);
}

class Planner {
public:
  Planner(const Target& target, const ClusterDefinition& cluster)
      : target_(target), admin_(target.admin), cluster_(cluster) {}

  Result<Plan> plan() && {
    BECK_TRY(check_setting_names(admin_, cluster_));
    if (cluster_.registry_level != nullptr || !cluster_.subjects.empty()) {
      BECK_ASSIGN(registry_, RegistryCopy::of(target_.registry));
      BECK_ASSIGN(plan_.schemas, SchemaPlan::make(cluster_, *registry_, plan_.changes));
    }
    BECK_TRY(cluster_.brokers.empty() ? Status() : plan_brokers());
    BECK_TRY(cluster_.topics.empty() ? Status() : plan_topics());
    BECK_TRY(cluster_.groups.empty() ? Status() : plan_groups());
    BECK_TRY(cluster_.quotas.empty() ? Status() : plan_quotas());
    BECK_TRY(cluster_.acls.empty() ? Status() : plan_acls());
    return std::move(plan_);
  }

private:
  void plan_settings(client::ChangesByResource& planned, const client::ConfigResource& resource,
                     const Settings& wanted, const Settings& current, Change change) {
    if (Properties missing = missing_settings(wanted, current, change); !missing.empty()) {
      planned[resource].set = std::move(missing);
    }
    if (!change.fields.empty()) {
      plan_.changes.push_back(std::move(change));
    }
  }

  Status plan_brokers() {
    const client::ConfigResource defaults{protocol::resource_type::broker, ""};
    BECK_ASSIGN(const client::Config config, client::describe_config(admin_, defaults));
    plan_settings(plan_.broker_settings, defaults, cluster_.brokers, own_settings(defaults, config),
                  {.kind = "brokers"});
    return {};
  }

  Status plan_topics() {
    BECK_ASSIGN(const client::Topics existing,
                client::list_topics(admin_, names_in(cluster_.topics)));
    BECK_ASSIGN(const auto current, define_topics(admin_, existing));
    for (const auto& [name, topic] : cluster_.topics) {
      const auto old = current.find(name);
      BECK_TRY(old == current.end() ? plan_new_topic(name, topic)
                                    : plan_old_topic(name, topic, old->second));
    }
    return {};
  }

  Status plan_new_topic(const std::string& name, const TopicDefinition& topic) {
    if (protocol::is_internal_topic(name)) {
      return cluster_.error_at(topic.line,
                               "the brokers create {} themselves when it is first needed; "
                               "take it out of the file until then",
                               name);
    }
    // A controller that only validates does not compare the new topics with each other.
    std::string spelling = name;
    std::ranges::replace(spelling, '.', '_');
    if (const auto [other, is_new] = new_names_.emplace(spelling, name); !is_new) {
      return cluster_.error_at(
          topic.line, "the name '{}' collides with the topic '{}': '.' and '_' count as the same",
          name, other->second);
    }
    Change change{.kind = "topic", .name = name, .is_new = true};
    if (topic.partitions) {
      change.fields.push_back({.name = "partitions", .to = std::to_string(*topic.partitions)});
    }
    if (topic.replication_factor) {
      change.fields.push_back(
          {.name = "replication-factor", .to = std::to_string(*topic.replication_factor)});
    }
    plan_.new_topics.push_back({.name = name,
                                .partitions = topic.partitions,
                                .replication_factor = topic.replication_factor,
                                .configs = missing_settings(topic.config, {}, change)});
    if (topic.records) {
      const auto count = check_records(name, topic, target_.producer,
                                       registry_ ? registry_->client() : target_.registry);
      if (!count) {
        return cluster_.error_at(topic.records->line, "{}", count.error().message);
      }
      change.fields.push_back({.name = "records", .to = std::to_string(*count)});
      plan_.topics_to_load[name] = topic;
    }
    plan_.changes.push_back(std::move(change));
    return {};
  }

  Status plan_old_topic(const std::string& name, const TopicDefinition& topic,
                        const TopicDefinition& old) {
    const int32_t partitions = old.partitions.value_or(0);
    const int32_t wanted = topic.partitions.value_or(partitions);
    if (wanted < partitions) {
      return cluster_.error_at(
          topic.line,
          "topic '{0}' has {1}, and cannot have fewer; write partitions = {2}, or "
          "delete the topic first",
          name, counted(partitions, "partition"), partitions);
    }
    if (topic.replication_factor && topic.replication_factor != old.replication_factor) {
      return cluster_.error_at(
          topic.line,
          "topic '{}' has the replication factor {}, not {}; apply moves no data, so "
          "change it with 'beck reassign-partitions' first",
          name, old.replication_factor.value_or(0), *topic.replication_factor);
    }
    Change change{.kind = "topic", .name = name};
    if (wanted > partitions) {
      plan_.partitions[name] = wanted;
      change.fields.push_back({"partitions", std::to_string(partitions), std::to_string(wanted)});
    }
    plan_settings(plan_.settings, {protocol::resource_type::topic, name}, topic.config, old.config,
                  std::move(change));
    return {};
  }

  Status plan_groups() {
    constexpr int8_t type = protocol::resource_type::group;
    BECK_TRY(client::check_has_resource_type(admin_, type));
    BECK_ASSIGN(auto configs, client::describe_configs(admin_, type, names_in(cluster_.groups)));
    for (const auto& [name, wanted] : cluster_.groups) {
      plan_settings(plan_.settings, {type, name}, wanted, own_settings({type, name}, configs[name]),
                    {.kind = "group", .name = name});
    }
    return {};
  }

  Status plan_quotas() {
    BECK_ASSIGN(auto current, client::describe_all_quotas(admin_));
    for (const auto& [entity, wanted] : cluster_.quotas) {
      Change change{
          .kind = "quota", .name = client::text_of(entity), .is_new = !current.contains(entity)};
      for (const auto& [name, rate] :
           missing_settings(wanted, settings_of(current[entity]), change)) {
        plan_.quotas[entity][name] = parse_number<double>(rate);
      }
      if (!change.fields.empty()) {
        plan_.changes.push_back(std::move(change));
      }
    }
    return {};
  }

  Status plan_acls() {
    BECK_ASSIGN(const client::Acls current, client::describe_acls(admin_, {}));
    for (const security::Acl& acl : cluster_.acls) {
      if (!current.contains(acl)) {
        plan_.acls.insert(acl);
        plan_.changes.push_back({.kind = "acl", .name = acl_text(acl), .is_new = true});
      }
    }
    return {};
  }

  const Target& target_;
  client::Admin& admin_;
  const ClusterDefinition& cluster_;
  /// As the registry will be. Unset if the definition has no schemas.
  std::optional<RegistryCopy> registry_;
  /// By their spelling without dots.
  std::map<std::string, std::string> new_names_;
  Plan plan_;
};

/// One topic's failure does not stop the others, since no later run would load them.
Status load_topics(const Target& target, const std::map<std::string, TopicDefinition>& topics) {
  std::vector<std::string> failures;
  for (const auto& [name, topic] : topics) {
    const Status loaded = load_records(name, topic, target.producer, target.registry);
    if (!loaded) {
      failures.push_back(
          fmt::format("cannot load {} into the new topic '{}': {}", topic.records->path, name,
                      loaded.error().message.empty() ? "interrupted" : loaded.error().message));
    }
    if (!loaded && exit_status_of(loaded.error()) > signal_exit_status(0)) {
      return Error{.message = failures.back() + "; the topics after it have no records either",
                   .cause = loaded.error().cause};
    }
  }
  return failures.empty() ? Status()
                          : failure("{}; only the run that creates a topic loads it, so delete it "
                                    "before you apply again",
                                    fmt::join(failures, "; "));
}

} // namespace

Result<Plan> Plan::make(const Target& target, const ClusterDefinition& cluster) {
  return Planner(target, cluster).plan();
}

Status Plan::validate(client::Admin& admin) const {
  BECK_TRY(client::validate_configs(admin, settings));
  BECK_TRY(client::validate_configs(admin, broker_settings));
  BECK_TRY(client::validate_growth(admin, partitions));
  BECK_TRY(client::validate_new_topics(admin, new_topics));
  return client::validate_quotas(admin, quotas);
}

Status Plan::carry_out(const Target& target, const Callback<void()>& on_settings_changed) const {
  // A registry cannot be asked whether it would let this user write, so it goes first.
  BECK_TRY(schemas.carry_out(target.registry));
  // A topic's own retention is in force before a lower default could reach the topic.
  BECK_TRY(client::alter_configs(target.admin, settings));
  BECK_TRY(client::alter_configs(target.admin, broker_settings));
  on_settings_changed();
  BECK_TRY(client::grow_topics(target.admin, partitions));
  BECK_TRY(client::create_topics(target.admin, new_topics));
  BECK_TRY(load_topics(target, topics_to_load));
  // These two may slow this very client down, or lock it out.
  BECK_TRY(client::alter_quotas(target.admin, quotas));
  return client::create_acls(target.admin, acls);
}

} // namespace beck::pipeline::definition
