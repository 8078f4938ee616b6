#include "pipeline/definition/export.h"

#include "base/nearest_match.h"
#include "cmd/cli/admin_connection.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/data_dir.h"
#include "cmd/cli/output.h"
#include "cmd/cli/registry_flags.h"
#include "pipeline/definition/definition_text.h"
#include "security/acl_names.h"

namespace beck::cmd {
namespace exporting {
namespace {

using namespace pipeline::definition;

constexpr Flag selection_flags[] = {
    {.name = "only",
     .value = "PART,...",
     .help = "Export only these parts of the cluster: brokers, topics, groups, acls, quotas or "
             "schemas. The default is all of them.",
     .repeats = true,
     .choices = export_parts}};

constexpr Flag source_flags[] = {registry_flag, data_dir_flag};

Result<std::vector<std::string>> parts_in(const Arguments& arguments) {
  if (!arguments.has("only")) {
    return split_list(export_parts);
  }
  const std::vector<std::string_view> known = split(export_parts, ',');
  std::vector<std::string> parts;
  for (const std::string& list : arguments.values("only")) {
    for (const std::string_view word : split(list, ',')) {
      const std::string& part = parts.emplace_back(trim(word));
      if (std::ranges::count(known, part) == 0) {
        return usage_error("--only takes {}, not '{}'{}", fmt::join(known, ", "), part,
                           suggestion(part, known));
      }
    }
  }
  return parts;
}

void write_config(JsonWriter& json, const Settings& settings) {
  json.key("config").begin_object();
  for (const auto& [name, setting] : settings) {
    json.key(name).string(setting.value);
  }
  json.end_object();
}

void print_object(Output& output, std::string_view kind, const Callback<void(JsonWriter&)>& write) {
  output.json_line([&](JsonWriter& json) { write(json.key("kind").string(kind)); });
}

void print_schemas(const ClusterDefinition& cluster, Output& output) {
  if (cluster.registry_level != nullptr) {
    print_object(output, "registry", [&](JsonWriter& json) {
      json.key("compatibility").string(cluster.registry_level->name);
    });
  }
  for (const auto& each : cluster.subjects) {
    print_object(output, "subject", [&](JsonWriter& json) {
      const auto& [name, subject] = each;
      json.key("name").string(name).key("compatibility");
      (subject.level != nullptr ? json.string(subject.level->name) : json.null())
          .key("versions")
          .begin_array();
      for (const VersionDefinition& version : subject.versions) {
        version.schema.write(json.begin_object());
        json.end_object();
      }
      json.end_array();
    });
  }
}

void print_json(const ClusterDefinition& cluster, Output& output) {
  if (!cluster.brokers.empty()) {
    print_object(output, "brokers", [&](JsonWriter& json) { write_config(json, cluster.brokers); });
  }
  for (const auto& each : cluster.topics) {
    print_object(output, "topic", [&](JsonWriter& json) {
      const auto& [name, topic] = each;
      json.key("name").string(name).key("partitions").number(topic.partitions.value_or(0));
      write_config(json.key("replication_factor").number(topic.replication_factor.value_or(0)),
                   topic.config);
    });
  }
  for (const auto& group : cluster.groups) {
    print_object(output, "group", [&](JsonWriter& json) {
      write_config(json.key("name").string(group.first), group.second);
    });
  }
  for (const security::Acl& acl : cluster.acls) {
    print_object(output, "acl", [&](JsonWriter& json) { write_fields(json, acl); });
  }
  for (const auto& quota : cluster.quotas) {
    print_object(output, "quota", [&](JsonWriter& json) {
      json.key("entity").begin_object();
      for (const auto& [type, name] : quota.first) {
        name.empty() ? json.key(type).null() : json.key(type).string(name);
      }
      write_config(json.end_object(), quota.second);
    });
  }
  print_schemas(cluster, output);
}

Status run(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto parts, parts_in(arguments));
  BECK_ASSIGN(Properties properties, client_properties(arguments));
  auto schemas = failing_only_if_asked(registry_from(arguments, properties));
  BECK_ASSIGN(const auto admin, connect_admin_with(arguments, properties));
  BECK_ASSIGN(const Export exported, export_cluster(*admin, schemas, parts));
  for (const std::string& omission : exported.omissions) {
    output.notice(omission);
  }
  if (arguments.has("json")) {
    print_json(exported.cluster, output);
  } else {
    output.write(to_toml(exported.cluster));
  }
  return {};
}

} // namespace
} // namespace exporting

Subcommand export_subcommand() {
  return {.name = "export",
          .summary = "Print topics, settings, ACLs, quotas and schemas as TOML.",
          .usage = {"[--only PART,...] [FLAG]..."},
          .examples = {{"Put a cluster under version control.", "beck export >cluster.toml"},
                       {"Give another cluster the same topics and schemas.",
                        "beck export --only topics,schemas | beck apply - --profile staging"},
                       {"Export from a stopped broker's disk.", "beck export --data-dir ./data"}},
          .flag_groups = {{"What to export", exporting::selection_flags},
                          json_output_group(),
                          connection_group(),
                          connection_group(exporting::source_flags)},
          .run = [](const Arguments& arguments, Output& output) {
            return run_online_or_offline(exporting::run, arguments, output, {});
          }};
}

} // namespace beck::cmd
