#include "pipeline/definition/definition_file.h"

#include "base/file_system.h"
#include "base/nearest_match.h"
#include "base/text.h"
#include "client/admin/setting_units.h"
#include "client/setting_names.h"
#include "config/setting.h"
#include "pipeline/definition/file_keys.h"
#include "pipeline/definition/table_reader.h"
#include "protocol/topic_name.h"
#include "schema/subject_strategy.h"
#include "security/acl_names.h"

#include <cmath>

namespace beck::pipeline::definition {
namespace {

using config::TomlValue;
using Kind = TomlValue::Kind;

constexpr int64_t max_definition_bytes = 256 * mebibyte;

/// For a member of [topics], [groups] or [subjects]. To TOML, [topics.a.b] is a key b in a topic a.
Result<TableReader> open_named(const TomlValue& table, std::string_view noun,
                               const std::vector<std::string_view>& keys) {
  auto reader = TableReader::open(table, fmt::format("{} '{}'", noun, table.key), keys);
  const auto is_known = [&](const TomlValue& member) {
    return std::ranges::count(keys, member.key) > 0;
  };
  const auto unknown = std::ranges::find_if_not(table.children, is_known);
  if (reader || unknown == table.children.end() || unknown->kind != Kind::table ||
      unknown->line != table.line) {
    return reader;
  }
  std::string name = table.key;
  for (const TomlValue* part = &*unknown;
       part != nullptr && part->kind == Kind::table && !is_known(*part);
       part = part->children.empty() ? nullptr : &part->children.front()) {
    name += "." + part->key;
  }
  const std::string nearest = suggestion(unknown->key, keys);
  return error_at(table, "unknown key '{}' in {} '{}'{} name with dots goes in quotes: [{}s.{}]",
                  unknown->key, noun, table.key, nearest.empty() ? "; a" : nearest + " A", noun,
                  config::toml_key(name));
}

Result<Settings> read_config(const TableReader& owner) {
  const TomlValue* table = owner.find("config");
  if (table == nullptr) {
    return Settings();
  }
  if (table->kind != Kind::table) {
    return error_at(*table, R"(config must be a table, such as {{ "retention.ms" = "7d" }})");
  }
  BECK_ASSIGN(Settings settings, config::flatten(*table));
  for (auto& [name, setting] : settings) {
    if (is_secret_setting(name, setting.value)) {
      return failure(
          "line {}: {} is a secret, which brokers never show, so apply cannot compare it; "
          "set it with 'beck configs alter'",
          setting.line, name);
    }
    setting.value = client::without_unit(name, trim(setting.value));
  }
  return settings;
}

Result<const registry::CompatibilityLevel*> read_level(const TableReader& table) {
  BECK_ASSIGN(const auto name, table.text("compatibility"));
  auto level = name ? registry::compatibility_level_named(*name) : nullptr;
  return level ? std::move(level)
               : error_at(*table.find("compatibility"), "{}", level.error().message);
}

Result<registry::SchemaReference> read_reference(const TomlValue& value) {
  BECK_ASSIGN(const auto table,
              TableReader::open(value, "a reference", {"name", "subject", "version"}));
  BECK_ASSIGN(const auto name, table.text("name"));
  BECK_ASSIGN(const auto subject, table.text("subject"));
  BECK_ASSIGN(const auto version, table.count("version"));
  if (!name || !subject) {
    return error_at(value, "a reference needs a name and a subject");
  }
  return registry::SchemaReference{*name, *subject, version.value_or(0)};
}

Result<std::optional<registry::Metadata>> read_metadata(const TableReader& table) {
  BECK_ASSIGN(const auto text, table.text("metadata"));
  const std::string member = fmt::format(R"({{"metadata":{}}})", text.value_or("null"));
  JsonDocument document;
  const auto json = document.parse(member);
  auto metadata = json ? registry::Metadata::read(**json, "metadata") : json.error();
  return metadata ? std::move(metadata)
                  : error_at(*table.find("metadata"), "metadata must be the registry's JSON: {}",
                             metadata.error().message);
}

/// Each resource that an entry of [[acls]] names, as an ACL that has nothing else.
Result<std::vector<security::Acl>> read_acl_resources(const TomlValue& value,
                                                      const TableReader& table) {
  std::vector<security::Acl> resources;
  for (const auto& [key, type] : acl_resource_keys) {
    if (table.find(key) == nullptr) {
      continue;
    }
    if (!resources.empty()) {
      return error_at(*table.find(key),
                      "an ACL is for one type of resource; give {} an [[acls]] of its own", key);
    }
    if (type == security::ResourceType::cluster) {
      BECK_TRY(table.mark(key));
      resources.push_back({type, std::string(security::cluster_name)});
      continue;
    }
    BECK_ASSIGN(const auto names, table.texts(key));
    for (const std::string& name : names) {
      resources.push_back({type, name});
    }
  }
  if (resources.empty()) {
    return error_at(value,
                    R"(an ACL needs a resource, such as topic = "orders" or cluster = true)");
  }
  return resources;
}

Result<std::vector<security::Operation>> read_acl_operations(const TableReader& table) {
  BECK_ASSIGN(const auto names, table.texts("operations"));
  std::vector<security::Operation> operations;
  for (const std::string& name : names) {
    const auto operation = security::operation_named(name);
    if (!operation) {
      return error_at(*table.find("operations"),
                      "there is no operation '{}'; the operations are {}", name,
                      fmt::join(split(security::operation_choices, ','), ", "));
    }
    operations.push_back(*operation);
  }
  return operations;
}

Result<client::QuotaEntity> read_quota_entity(const TomlValue& value, const TableReader& table) {
  client::QuotaEntity entity;
  for (const auto& [type, defaults] : quota_entity_keys) {
    BECK_ASSIGN(const auto name, table.text(type));
    BECK_ASSIGN(const bool is_default, table.mark(defaults));
    if (name && is_default) {
      return error_at(value, "a quota has either {} or {}", type, defaults);
    }
    if (name || is_default) {
      entity.emplace(type, name.value_or(""));
    }
  }
  if (entity.empty()) {
    return error_at(value, "a quota needs a user, a client-id or an ip, or user-defaults = true");
  }
  return entity;
}

class DefinitionParser {
public:
  explicit DefinitionParser(std::string folder) : folder_(std::move(folder)) {}

  Result<ClusterDefinition> parse(const TomlValue& document) && {
    struct Section {
      std::string_view key;
      Kind kind;
      Status (DefinitionParser::*add)(const TomlValue&);
    };
    // A topic's schema follows the versions that are listed for its subject.
    constexpr Section sections[] = {{"subjects", Kind::table, &DefinitionParser::add_subject},
                                    {"topics", Kind::table, &DefinitionParser::add_topic},
                                    {"groups", Kind::table, &DefinitionParser::add_group},
                                    {"acls", Kind::array, &DefinitionParser::add_acls},
                                    {"quotas", Kind::array, &DefinitionParser::add_quotas}};
    BECK_ASSIGN(const auto file, TableReader::open(document, "the file",
                                                   {"topics", "brokers", "groups", "acls", "quotas",
                                                    "registry", "subjects"}));
    if (const TomlValue* brokers = file.find("brokers")) {
      BECK_ASSIGN(const auto table, TableReader::open(*brokers, "[brokers]", {"config"}));
      BECK_ASSIGN(cluster_.brokers, read_config(table));
    }
    if (const TomlValue* settings = file.find("registry")) {
      BECK_ASSIGN(const auto table, TableReader::open(*settings, "[registry]", {"compatibility"}));
      BECK_ASSIGN(cluster_.registry_level, read_level(table));
    }
    for (const auto& [key, kind, add] : sections) {
      BECK_ASSIGN(const auto entries, file.children(key, kind));
      for (const TomlValue& entry : entries) {
        BECK_TRY((this->*add)(entry));
      }
    }
    return std::move(cluster_);
  }

private:
  Result<std::optional<std::string>> read_path(const TableReader& table,
                                               std::string_view key) const {
    BECK_ASSIGN(auto path, table.text(key));
    if (path && !path->starts_with('/') && folder_ != ".") {
      path = fmt::format("{}/{}", folder_, *path);
    }
    return path;
  }

  Result<std::optional<RecordsFile>> read_records(const TomlValue& value,
                                                  const TableReader& table) const {
    BECK_ASSIGN(const auto path, read_path(table, "records"));
    BECK_ASSIGN(const auto format, table.choice("records-format", {"lines", "json"}));
    BECK_ASSIGN(const auto separator, table.text("key-separator"));
    if (!path && (format || separator)) {
      return error_at(value, "topic '{}' has {} but no records", value.key,
                      format ? "records-format" : "key-separator");
    }
    if (format == "json" && separator) {
      return error_at(
          *table.find("key-separator"),
          R"(with records-format = "json" each record has its "key", so leave key-separator out)");
    }
    if (!path) {
      return std::nullopt;
    }
    return RecordsFile{.path = *path,
                       .is_json = format == "json",
                       .key_separator = separator,
                       .line = table.find("records")->line};
  }

  Status add_topic(const TomlValue& value) {
    BECK_ASSIGN(const auto table,
                open_named(value, "topic",
                           {"partitions", "replication-factor", "config", "key-schema",
                            "value-schema", "records", "records-format", "key-separator"}));
    if (const Status named = protocol::check_topic_name(value.key); !named) {
      return error_at(value, "{}", named.error().message);
    }
    TopicDefinition& topic = cluster_.topics[value.key] = {.line = value.line};
    BECK_ASSIGN(topic.partitions, table.count("partitions"));
    BECK_ASSIGN(topic.replication_factor, table.count("replication-factor", INT16_MAX));
    BECK_ASSIGN(topic.config, read_config(table));
    BECK_ASSIGN(topic.records, read_records(value, table));
    for (const auto part : {schema::RecordPart::key, schema::RecordPart::value}) {
      const std::string key = fmt::format("{}-schema", name_of(part));
      BECK_ASSIGN(const auto path, read_path(table, key));
      topic.schemas[static_cast<size_t>(part)] = path;
      if (path) {
        cluster_.subjects[subject_for(schema::SubjectStrategy::topic_name, value.key, part, "")]
            .versions.push_back({.file = path, .line = table.find(key)->line});
      }
    }
    return {};
  }

  Status add_group(const TomlValue& value) {
    BECK_ASSIGN(const auto table, open_named(value, "group", {"config"}));
    if (value.key.empty()) {
      return error_at(value, "a group's name cannot be empty");
    }
    BECK_ASSIGN(cluster_.groups[value.key], read_config(table));
    return {};
  }

  Status add_acls(const TomlValue& value) {
    std::vector<std::string_view> keys = {"principal", "operations", "pattern", "host",
                                          "permission"};
    std::ranges::transform(acl_resource_keys, std::back_inserter(keys), &AclResourceKey::name);
    BECK_ASSIGN(const auto table, TableReader::open(value, "an ACL", keys));
    BECK_ASSIGN(auto resources, read_acl_resources(value, table));
    BECK_ASSIGN(const auto principal, table.text("principal"));
    BECK_ASSIGN(const auto operations, read_acl_operations(table));
    BECK_ASSIGN(const auto pattern, table.choice("pattern", {"literal", "prefixed"}));
    BECK_ASSIGN(const auto host, table.text("host"));
    BECK_ASSIGN(const auto permission, table.choice("permission", {"allow", "deny"}));
    if (!principal || operations.empty()) {
      return error_at(value, "an ACL needs {}, such as {}",
                      principal ? "operations" : "a principal",
                      principal ? R"(operations = ["Read"])" : R"(principal = "User:alice")");
    }
    for (security::Acl& acl : resources) {
      acl.pattern_type =
          pattern == "prefixed" ? security::PatternType::prefixed : security::PatternType::literal;
      acl.principal = *principal;
      acl.host = host.value_or(std::string(security::wildcard));
      acl.permission =
          permission == "deny" ? security::Permission::deny : security::Permission::allow;
      for (const security::Operation operation : operations) {
        acl.operation = operation;
        if (const Status valid = acl.check(); !valid) {
          return error_at(value, "{}", valid.error().message);
        }
        cluster_.acls.insert(acl);
      }
    }
    return {};
  }

  Status add_quotas(const TomlValue& value) {
    std::vector<std::string_view> keys = {"config"};
    for (const auto& [type, defaults] : quota_entity_keys) {
      keys.insert(keys.end(), {type, defaults});
    }
    BECK_ASSIGN(const auto table, TableReader::open(value, "a quota", keys));
    BECK_ASSIGN(const client::QuotaEntity entity, read_quota_entity(value, table));
    BECK_ASSIGN(const Settings rates, read_config(table));
    for (const auto& [name, rate] : rates) {
      if (!std::isfinite(parse_number<double>(rate.value).value_or(NAN))) {
        return failure("line {}: {} must be a number, not '{}'", rate.line, name, rate.value);
      }
      if (const auto [first, is_new] = cluster_.quotas[entity].emplace(name, rate); !is_new) {
        return failure("line {}: line {} has set this {} already", rate.line, first->second.line,
                       name);
      }
    }
    return {};
  }

  Result<VersionDefinition> read_version(const TomlValue& value) const {
    BECK_ASSIGN(const auto table,
                TableReader::open(value, "a version",
                                  {"file", "schema", "type", "references", "metadata"}));
    VersionDefinition version{.line = value.line};
    BECK_ASSIGN(version.file, read_path(table, "file"));
    BECK_ASSIGN(const auto text, table.text("schema"));
    BECK_ASSIGN(const auto type, table.choice("type", {"avro", "protobuf", "json"}));
    if (version.file.has_value() == text.has_value()) {
      return error_at(value, "a version has either a file or a schema");
    }
    if (text && !type) {
      return error_at(value, R"(a schema needs its type: "avro", "protobuf" or "json")");
    }
    version.format = schema::format_named(to_upper(type.value_or("")));
    version.schema = {.format = version.format.value_or(schema::Format::avro),
                      .text = text.value_or("")};
    BECK_ASSIGN(const auto references, table.children("references", Kind::array));
    for (const TomlValue& reference : references) {
      BECK_ASSIGN(version.schema.references.emplace_back(), read_reference(reference));
    }
    BECK_ASSIGN(version.schema.metadata, read_metadata(table));
    return version;
  }

  Status add_subject(const TomlValue& value) {
    BECK_ASSIGN(const auto table, open_named(value, "subject", {"compatibility", "versions"}));
    const std::string name = registry::in_context(registry::default_context, value.key);
    if (name.empty() || cluster_.subjects.contains(name)) {
      return error_at(value, "the subject '{}' {}", value.key,
                      name.empty() ? "has no name" : "is there twice");
    }
    SubjectDefinition& subject = cluster_.subjects[name];
    BECK_ASSIGN(subject.level, read_level(table));
    BECK_ASSIGN(const auto versions, table.children("versions", Kind::array));
    for (const TomlValue& version : versions) {
      BECK_ASSIGN(subject.versions.emplace_back(), read_version(version));
    }
    subject.history_size = subject.versions.size();
    return {};
  }

  const std::string folder_;
  ClusterDefinition cluster_;
};

} // namespace

Result<ClusterDefinition> parse_definition(ByteView contents, const std::string& folder) {
  const auto document = TomlValue::parse(contents);
  if (!document && document.error().message.find("expected digit") != std::string::npos) {
    return failure(R"({}; a value with a unit goes in quotes, as in "7d")",
                   document.error().message);
  }
  BECK_TRY(document);
  return DefinitionParser(folder).parse(*document);
}

Result<ClusterDefinition> read_definition(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : path;
  BECK_ASSIGN(const Bytes contents, local_file_system().read_file(path == "-" ? "/dev/stdin" : path,
                                                                  max_definition_bytes));
  // That is what an export leaves when it fails.
  if (trim(contents).empty()) {
    return failure("{} is empty", name);
  }
  auto cluster = parse_definition(contents, parent_of(path));
  if (!cluster) {
    return cluster.error().within(name);
  }
  cluster->file_name = name;
  return cluster;
}

bool is_secret_setting(std::string_view name, std::string_view value) {
  const config::Setting* known = config::find_prefixed_setting(name);
  return client::assigns_secret(value) ||
         (known != nullptr ? known->type == config::Type::password : client::may_hold_secret(name));
}

} // namespace beck::pipeline::definition
