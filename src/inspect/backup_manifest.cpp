#include "inspect/backup_manifest.h"

#include "base/file_system.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "protocol/topic_name.h"

namespace beck::inspect {
namespace {

constexpr int64_t manifest_version = 1;

std::string text_in(const JsonValue& object, std::string_view name) {
  const JsonValue* member = object.find(name);
  return std::string(member != nullptr ? member->text : "");
}

Properties settings_in(const JsonValue& object, std::string_view name) {
  Properties settings;
  if (const JsonValue* members = object.find(name)) {
    for (const JsonValue& member : *members) {
      settings[std::string(member.key)] = member.text;
    }
  }
  return settings;
}

void write_settings(JsonWriter& json, const Properties& settings) {
  json.begin_object();
  for (const auto& [name, value] : settings) {
    json.key(name).string(value);
  }
  json.end_object();
}

Result<BackedUpTopic> parse_topic(const JsonValue& object) {
  BECK_TRY(protocol::check_topic_name(object.key));
  const JsonValue* superseded = object.find("is_superseded");
  BackedUpTopic topic{.id = Uuid::parse(text_in(object, "id")).value_or(Uuid()),
                      .source_id = Uuid::parse(text_in(object, "source_id")).value_or(Uuid()),
                      .settings = {static_cast<int16_t>(object.integer_or("replication_factor", 1)),
                                   settings_in(object, "settings"),
                                   settings_in(object, "inherited_settings")},
                      .is_superseded = superseded != nullptr && superseded->is_true()};
  const JsonValue* partitions = object.find("partitions");
  if (partitions == nullptr || partitions->size == 0 || !topic.id.is_set()) {
    return failure("topic '{}' has no id or no partitions", object.key);
  }
  for (const JsonValue& item : *partitions) {
    const BackedUpPartition partition{
        Offset(item.integer_or("start", -1)),
        Offset(item.integer_or("end", -1)),
        {Offset(item.integer_or("settled", -1)),
         LeaderEpoch(static_cast<int32_t>(item.integer_or("epoch", -1)))}};
    if (!partition.start.is_set() || partition.settled.offset < partition.start ||
        partition.end < partition.settled.offset) {
      return failure("a partition of topic '{}' has impossible offsets", object.key);
    }
    topic.partitions.push_back(partition);
  }
  return topic;
}

} // namespace

Result<std::optional<BackupManifest>> BackupManifest::read(const std::string& directory) {
  const std::string path = fmt::format("{}/{}", directory, file_name);
  const auto text = local_file_system().read_file(path);
  if (!text && is_missing_file(text.error())) {
    return std::nullopt;
  }
  BECK_TRY(text);
  auto manifest = parse(*text);
  if (!manifest) {
    return manifest.error().within("cannot read " + path);
  }
  return std::optional(*std::move(manifest));
}

Result<BackupManifest> BackupManifest::parse(std::string_view json) {
  JsonDocument document;
  BECK_ASSIGN(const JsonValue* object, document.parse(json));
  const JsonValue* topics = object->find("topics");
  if (object->integer_or("version", 0) != manifest_version || topics == nullptr) {
    return failure("it is not of version {}, which this beck knows", manifest_version);
  }
  BackupManifest manifest{.source_cluster_id = text_in(*object, "source_cluster_id"),
                          .cluster_id = text_in(*object, "cluster_id"),
                          .taken_ms = object->integer_or("taken_ms", 0),
                          .offsets_end = Offset(object->integer_or("offsets_end", 0)),
                          .schemas_digest = text_in(*object, "schemas_digest")};
  for (const JsonValue& topic : *topics) {
    BECK_ASSIGN(manifest.topics[std::string(topic.key)], parse_topic(topic));
  }
  return manifest;
}

std::string BackupManifest::to_json() const {
  std::string text;
  JsonWriter json(text);
  json.begin_object().key("version").number(manifest_version);
  json.key("source_cluster_id").string(source_cluster_id).key("cluster_id").string(cluster_id);
  json.key("taken_ms").number(taken_ms).key("offsets_end").number(offsets_end.value);
  json.key("schemas_digest").string(schemas_digest).key("topics").begin_object();
  for (const auto& [name, topic] : topics) {
    json.key(name).begin_object().key("id").string(topic.id.to_string());
    json.key("source_id").string(topic.source_id.to_string());
    json.key("is_superseded").boolean(topic.is_superseded);
    json.key("replication_factor").number(topic.settings.replication_factor);
    write_settings(json.key("settings"), topic.settings.own);
    write_settings(json.key("inherited_settings"), topic.settings.inherited);
    json.key("partitions").begin_array();
    for (const BackedUpPartition& partition : topic.partitions) {
      json.begin_object().key("start").number(partition.start.value);
      json.key("end").number(partition.end.value);
      json.key("settled").number(partition.settled.offset.value);
      json.key("epoch").number(partition.settled.epoch.value).end_object();
    }
    json.end_array().end_object();
  }
  json.end_object().end_object();
  return text + '\n';
}

} // namespace beck::inspect
