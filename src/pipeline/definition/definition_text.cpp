#include "pipeline/definition/definition_text.h"

#include "base/text.h"
#include "client/admin/setting_units.h"
#include "pipeline/definition/file_keys.h"
#include "security/acl_names.h"

#include <fmt/format.h>

namespace beck::pipeline::definition {
namespace {

using config::toml_key;
using config::toml_string;

/// Unquoted only if TOML reads that back as the same text.
std::string setting_text(std::string_view name, std::string_view value) {
  const std::string text = client::with_unit(name, value);
  const auto whole = parse_number<int64_t>(text);
  const auto real = parse_number<double>(text);
  const bool is_bare =
      text == "true" || text == "false" || (whole && std::to_string(*whole) == text) ||
      (real && text.find('.') != std::string::npos && fmt::to_string(*real) == text);
  return is_bare ? text : toml_string(text);
}

class DefinitionWriter {
public:
  std::string write(const ClusterDefinition& cluster) && {
    line("# The definition of a Kafka cluster, for 'beck apply'.");
    if (!cluster.brokers.empty()) {
      line("\n[brokers]");
      write_config(cluster.brokers);
    }
    for (const auto& [name, topic] : cluster.topics) {
      write_topic(name, topic);
    }
    for (const auto& [name, settings] : cluster.groups) {
      line("\n[groups.{}]", toml_key(name));
      write_config(settings);
    }
    write_acls(cluster.acls);
    for (const auto& [entity, rates] : cluster.quotas) {
      write_quotas(entity, rates);
    }
    if (cluster.registry_level != nullptr) {
      line("\n[registry]");
      write_level(*cluster.registry_level);
    }
    for (const auto& [name, subject] : cluster.subjects) {
      write_subject(toml_key(name), subject);
    }
    return std::move(text_);
  }

private:
  template <class... Args> void line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  void write_config(const Settings& settings) {
    for (const auto& [name, setting] : settings) {
      line("config.{} = {}", toml_key(name), setting_text(name, setting.value));
    }
  }

  void write_topic(const std::string& name, const TopicDefinition& topic) {
    line("\n[topics.{}]", toml_key(name));
    if (topic.partitions) {
      line("partitions = {}", *topic.partitions);
    }
    if (topic.replication_factor) {
      line("replication-factor = {}", *topic.replication_factor);
    }
    write_config(topic.config);
  }

  /// By principal, with one entry for the ACLs that differ only in their operation.
  void write_acls(const client::Acls& acls) {
    std::map<std::pair<std::string, security::Acl>, std::vector<std::string>> entries;
    for (const security::Acl& acl : acls) {
      security::Acl shared = acl;
      shared.operation = security::Operation::any;
      entries[{acl.principal, shared}].push_back(toml_string(choice_of(acl.operation)));
    }
    for (const auto& [key, operations] : entries) {
      const security::Acl& acl = key.second;
      line("\n[[acls]]\nprincipal = {}", toml_string(acl.principal));
      line("{} = {}",
           std::ranges::find(acl_resource_keys, acl.resource_type, &AclResourceKey::type)->name,
           acl.resource_type == security::ResourceType::cluster ? "true"
                                                                : toml_string(acl.resource_name));
      if (acl.pattern_type == security::PatternType::prefixed) {
        line(R"(pattern = "prefixed")");
      }
      line("operations = [{}]", fmt::join(operations, ", "));
      if (acl.host != security::wildcard) {
        line("host = {}", toml_string(acl.host));
      }
      if (acl.permission == security::Permission::deny) {
        line(R"(permission = "deny")");
      }
    }
  }

  void write_quotas(const client::QuotaEntity& entity, const Settings& rates) {
    line("\n[[quotas]]");
    for (const auto& [type, defaults] : quota_entity_keys) {
      if (const auto part = entity.find(std::string(type)); part != entity.end()) {
        const std::string& name = part->second;
        line("{} = {}", name.empty() ? defaults : type, name.empty() ? "true" : toml_string(name));
      }
    }
    write_config(rates);
  }

  void write_level(const registry::CompatibilityLevel& level) {
    line("compatibility = {}", toml_string(level.name));
  }

  void write_references(const std::vector<registry::SchemaReference>& references) {
    line("references = [");
    for (const auto& [name, subject, version] : references) {
      line("  {{ name = {}, subject = {}{} }},", toml_string(name), toml_string(subject),
           version > 0 ? fmt::format(", version = {}", version) : "");
    }
    line("]");
  }

  void write_subject(const std::string& key, const SubjectDefinition& subject) {
    if (subject.level != nullptr) {
      line("\n[subjects.{}]", key);
      write_level(*subject.level);
    }
    for (const VersionDefinition& version : subject.versions) {
      line("\n[[subjects.{}.versions]]", key);
      if (version.format) {
        line("type = {}", toml_string(to_lower(name_of(*version.format))));
      }
      if (!version.schema.references.empty()) {
        write_references(version.schema.references);
      }
      if (version.schema.metadata) {
        std::string text;
        JsonWriter json(text);
        version.schema.metadata->write(json);
        line("metadata = {}", config::toml_lines(text));
      }
      if (version.file) {
        line("file = {}", toml_string(*version.file));
      } else {
        line("schema = {}", config::toml_lines(version.schema.text));
      }
    }
  }

  std::string text_;
};

} // namespace

std::string to_toml(const ClusterDefinition& cluster) {
  return DefinitionWriter().write(cluster);
}

} // namespace beck::pipeline::definition
