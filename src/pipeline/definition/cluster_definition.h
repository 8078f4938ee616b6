#pragma once

#include "client/admin/acls.h"
#include "client/admin/quotas.h"
#include "config/toml.h"
#include "registry/store/subject_config.h"

#include <array>

// What `beck export` prints and `beck apply` reads. A `line` is in the file, and is for messages.

namespace beck::pipeline::definition {

/// Times and sizes are plain numbers, as brokers take them.
using Settings = config::TomlSettings;

/// What is loaded into a topic when it is created.
struct RecordsFile {
  std::string path;
  /// Whether it is what `produce --json` reads. Otherwise each line is a value.
  bool is_json = false;
  std::optional<std::string> key_separator;
  size_t line = 0;
};

struct TopicDefinition {
  /// A new topic gets the brokers' default for what is left out, and an old one keeps what it has.
  std::optional<int32_t> partitions;
  std::optional<int16_t> replication_factor;
  Settings config;
  /// The paths of the key's and the value's schemas, each of which is also the last version of its
  /// subject in the ClusterDefinition.
  std::array<std::optional<std::string>, 2> schemas;
  std::optional<RecordsFile> records;
  size_t line = 0;
};

struct VersionDefinition {
  /// If it is set, `schema` has no text.
  std::optional<std::string> file;
  /// Unset if the file's ending tells.
  std::optional<schema::Format> format;
  /// A reference to a subject that has versions in the ClusterDefinition counts those from 1, since
  /// another registry may number them differently. Any other has the registry's number. 0 stands
  /// for the last.
  registry::Definition schema;
  size_t line = 0;
};

struct SubjectDefinition {
  const registry::CompatibilityLevel* level = nullptr;
  /// The oldest first.
  std::vector<VersionDefinition> versions;
  /// How many of those are under `versions` in the file, as opposed to being named by a topic.
  size_t history_size = 0;
};

struct ClusterDefinition {
  /// For messages.
  std::string file_name;
  /// The dynamic defaults of all brokers.
  Settings brokers;
  std::map<std::string, TopicDefinition> topics;
  std::map<std::string, Settings> groups;
  client::Acls acls;
  /// Each value is a finite number.
  std::map<client::QuotaEntity, Settings> quotas;
  const registry::CompatibilityLevel* registry_level = nullptr;
  std::map<std::string, SubjectDefinition> subjects;

  template <class... Args>
  Error error_at(size_t line, fmt::format_string<Args...> format, Args&&... args) const {
    return failure("{}: line {}: {}", file_name, line,
                   fmt::format(format, std::forward<Args>(args)...));
  }
};

} // namespace beck::pipeline::definition
