#include "pipeline/definition/schema_plan.h"

#include "pipeline/schemas/schema_file.h"
#include "pipeline/schemas/schema_text.h"

namespace beck::pipeline::definition {
namespace {

/// Of subjects that wait for the next one's versions. It bounds the stack.
constexpr size_t max_waiting_subjects = 500;

/// The subject's level is NONE meanwhile.
Result<registry::Version> add_unchecked(registry::RegistryClient& registry,
                                        const std::string& subject,
                                        const registry::Definition& schema) {
  BECK_ASSIGN(const auto before, registry.own_config(subject));
  BECK_TRY(registry.set_compatibility_level(subject, "NONE"));
  auto added = registry.add(subject, schema, false);
  Status restored = before && before->level != nullptr ? Status() : registry.remove_config(subject);
  if (restored && before) {
    restored = registry.set_config(subject, *before);
  }
  return restored ? std::move(added)
                  : restored.error().within("cannot set its compatibility level back from NONE");
}

class SchemaPlanner {
public:
  SchemaPlanner(const ClusterDefinition& cluster, RegistryCopy& copy, Changes& changes)
      : cluster_(cluster), copy_(copy), changes_(changes) {}

  Result<SchemaPlan> plan() && {
    BECK_TRY(plan_level("", cluster_.registry_level));
    for (const auto& [name, subject] : cluster_.subjects) {
      BECK_TRY(plan_level(name, subject.level));
      progress_[name].is_new = copy_.store().latest(name) == nullptr;
    }
    for (const auto& [name, subject] : cluster_.subjects) {
      BECK_TRY(plan_versions(name, subject.versions.size()));
    }
    return std::move(plan_);
  }

private:
  struct Progress {
    /// Whether the registry has no version of the subject.
    bool is_new = false;
    /// The registry's number for each of the definition's versions so far.
    std::vector<int32_t> numbers;
  };

  Status plan_level(const std::string& subject, const registry::CompatibilityLevel* level) {
    if (level == nullptr) {
      return {};
    }
    BECK_TRY(copy_.fetch_config(subject));
    const registry::SubjectConfig* own = copy_.store().own_config(subject);
    std::optional<std::string> old;
    if (own != nullptr && own->level != nullptr) {
      old = own->level->name;
    }
    if (old == level->name) {
      return {};
    }
    plan_.levels[subject] = level;
    changes_.push_back({.kind = subject.empty() ? "registry" : "subject",
                        .name = subject,
                        .fields = {{"compatibility", old, std::string(level->name)}}});
    return copy_.client().set_compatibility_level(subject, level->name);
  }

  /// The subject's first `count`.
  Status plan_versions(const std::string& name, size_t count) {
    const SubjectDefinition& subject = cluster_.subjects.at(name);
    Progress& progress = progress_.at(name);
    for (size_t index = progress.numbers.size(); index < count; ++index) {
      const VersionDefinition& version = subject.versions[index];
      if (!waiting_.insert(name).second || waiting_.size() > max_waiting_subjects) {
        return cluster_.error_at(
            version.line, "the references of the subject '{}' form a circle, or too long a chain",
            name);
      }
      BECK_ASSIGN(const auto references, resolve_references(name, version));
      waiting_.erase(name);
      const auto number =
          plan_version(name, version, references, progress.is_new && index < subject.history_size);
      if (!number) {
        return cluster_.error_at(version.line, "{}", number.error().message);
      }
      if (index > 0 && is_planned({name, progress.numbers.back()}) &&
          !is_planned({name, *number})) {
        return cluster_.error_at(
            subject.versions[index - 1].line,
            "the subject '{}' lacks this version but has the next, so registering it would make an "
            "old schema the latest; take it out of the file",
            name);
      }
      progress.numbers.push_back(*number);
    }
    return {};
  }

  /// With the registry's numbers.
  Result<std::vector<registry::SchemaReference>>
  resolve_references(const std::string& name, const VersionDefinition& version) {
    std::vector<registry::SchemaReference> references = version.schema.references;
    for (registry::SchemaReference& reference : references) {
      const std::string target = reference.key_in(registry::split_subject(name).context).subject;
      const auto listed = cluster_.subjects.find(target);
      const size_t count = listed == cluster_.subjects.end() ? 0 : listed->second.versions.size();
      const size_t place = reference.version > 0 ? reference.version : count;
      if (count > 0 && place > count) {
        return cluster_.error_at(
            version.line, "it refers to version {} of the subject '{}', and the file lists only {}",
            place, target, count);
      }
      if (count > 0) {
        BECK_TRY(plan_versions(target, place));
        reference.version = progress_.at(target).numbers[place - 1];
      } else if (reference.version == 0) {
        const registry::Version* latest = copy_.store().latest(target);
        if (latest == nullptr) {
          return cluster_.error_at(
              version.line,
              "it refers to the subject '{}', which is neither in the file nor in the registry",
              target);
        }
        reference.version = latest->key.version;
      }
    }
    return references;
  }

  Result<int32_t> plan_version(const std::string& subject, const VersionDefinition& version,
                               const std::vector<registry::SchemaReference>& references,
                               bool is_history) {
    SchemaFile file{.definition = version.schema};
    if (version.file) {
      BECK_ASSIGN(file, SchemaFile::read(*version.file, version.format));
      file.definition.metadata = version.schema.metadata;
    }
    file.definition.references = references;
    return plan_file(subject, file, is_history);
  }

  Result<int32_t> plan_file(const std::string& subject, const SchemaFile& file, bool is_history) {
    for (const auto& [name, imported] : file.imports) {
      const bool is_named = std::ranges::count(file.definition.references, name,
                                               &registry::SchemaReference::name) > 0;
      if (imported && !is_named && imports_.insert({name, imported->path}).second) {
        BECK_TRY(plan_file(name, *imported, false));
      }
    }
    BECK_ASSIGN(const auto schema,
                file.with_references(copy_.client(), SchemaFile::Imports::looked_up));
    auto number = plan_schema(subject, schema, is_history);
    return number || file.path.empty() ? std::move(number) : number.error().within(file.path);
  }

  Result<int32_t> plan_schema(const std::string& subject, const registry::Definition& schema,
                              bool is_history) {
    registry::RegistryClient& registry = copy_.client();
    auto known = registry.look_up(subject, schema, false);
    if (!known) {
      BECK_TRY(copy_.fetch_config(subject));
      known = registry.look_up(subject, schema, false);
    }
    if (known) {
      return known->key.version;
    }
    const registry::Version* latest = copy_.store().latest(subject);
    const std::string before = latest != nullptr ? readable_text(latest->definition) : "";
    auto added = registry.add(subject, schema, false);
    const bool skips_check =
        is_history && !added && added.error().is(registry::code::incompatible_schema);
    if (skips_check) {
      added = add_unchecked(registry, subject, schema);
    }
    BECK_TRY(added);
    const int32_t number = added->key.version;
    planned_.insert({subject, number});
    plan_.registrations.push_back({{.key = {subject, number}, .definition = schema}, skips_check});
    Change change{.kind = "schema",
                  .name = subject,
                  .is_new = true,
                  .fields = {{.name = "version", .to = std::to_string(number)}},
                  .diff =
                      before.empty() ? "" : unified_diff(before, readable_text(added->definition))};
    if (skips_check) {
      change.fields.push_back({.name = "compatibility", .to = "not checked"});
    }
    changes_.push_back(std::move(change));
    return number;
  }

  bool is_planned(const registry::VersionKey& key) const { return planned_.contains(key); }

  const ClusterDefinition& cluster_;
  RegistryCopy& copy_;
  Changes& changes_;
  SchemaPlan plan_;
  std::map<std::string, Progress> progress_;
  /// The subjects whose references are being resolved.
  std::set<std::string> waiting_;
  std::set<registry::VersionKey> planned_;
  /// The name and the path of each imported file so far.
  std::set<std::pair<std::string, std::string>> imports_;
};

} // namespace

Result<SchemaPlan> SchemaPlan::make(const ClusterDefinition& cluster, RegistryCopy& copy,
                                    Changes& changes) {
  return SchemaPlanner(cluster, copy, changes).plan();
}

Status SchemaPlan::carry_out(registry::RegistryClient& registry) const {
  for (const auto& [subject, level] : levels) {
    BECK_TRY(registry.set_compatibility_level(subject, level->name));
  }
  for (const auto& [version, skips_check] : registrations) {
    const auto& [subject, number] = version.key;
    const auto added = skips_check ? add_unchecked(registry, subject, version.definition)
                                   : registry.add(subject, version.definition, false);
    if (!added) {
      return added.error().within(
          fmt::format("cannot register a version of the subject '{}'", subject));
    }
    if (added->key.version != number) {
      return failure(
          "the new schema of the subject '{}' has become version {}, not {}; the registry "
          "has changed meanwhile, so run apply again",
          subject, added->key.version, number);
    }
  }
  return {};
}

} // namespace beck::pipeline::definition
