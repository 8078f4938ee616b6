#include "pipeline/backup/backup_schemas.h"

#include "base/clock.h"
#include "base/siphash.h"
#include "registry/store/record_key.h"

namespace beck::pipeline {

Result<SchemaRecords> SchemaRecords::fetch(registry::RegistryClient& registry) {
  using Type = registry::RecordKey::Type;
  constexpr size_t batch_bytes = 256 * kibibyte;
  BECK_ASSIGN(const auto versions, registry.versions_marked_deleted());
  SchemaRecords result;
  record::BatchBuilder builder;
  Hash128 digest{};
  const auto add = [&](const registry::RecordKey& key, const std::string& value) {
    if (builder.size() + value.size() > batch_bytes && builder.record_count() > 0) {
      result.batches.push_back(std::exchange(builder, record::BatchBuilder()).finish());
    }
    const Bytes key_text = key.to_json();
    builder.append({wall_clock_ms(), key_text, value});
    digest = siphash(siphash(digest, key_text), value);
  };
  std::set<std::string> subjects = {""};
  for (const registry::Version& version : versions) {
    add({Type::schema, version.key.subject, version.key.version}, version.to_json());
    subjects.insert(version.key.subject);
  }
  for (const std::string& subject : subjects) {
    BECK_ASSIGN(const auto config, registry.own_config(subject));
    if (config) {
      std::string value;
      JsonWriter json(value);
      json.begin_object().key("subject");
      config->write_members(subject.empty() ? json.null() : json.string(subject),
                            "compatibilityLevel");
      json.end_object();
      add({Type::config, subject}, value);
    }
  }
  if (builder.record_count() > 0) {
    result.batches.push_back(std::move(builder).finish());
  }
  result.digest = Uuid{digest[0], digest[1]}.to_string();
  return result;
}

} // namespace beck::pipeline
