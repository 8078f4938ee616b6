#include "pipeline/backup/backup_metadata.h"

#include "base/clock.h"
#include "config/broker_settings.h"
#include "controller/activation.h"
#include "controller/directory_format.h"
#include "metadata/features.h"
#include "metadata/image_records.h"
#include "protocol/topic_name.h"
#include "quorum/batches.h"
#include "quorum/snapshot.h"
#include "storage/checkpoint_file.h"
#include "storage/clean_marker.h"
#include "storage/file_names.h"
#include "storage/partition_metadata.h"

namespace beck::pipeline {
namespace {

constexpr NodeId backup_node{1};
constexpr size_t records_in_metadata_batch = 1'000;

/// The source's, as far as they suit one broker of this release, and keep every record.
Properties keeping_settings(const Properties& source) {
  Properties settings = {{"retention.ms", "-1"},
                         {"retention.bytes", "-1"},
                         {"min.compaction.lag.ms", fmt::to_string(INT64_MAX)}};
  for (const auto& [name, value] : source) {
    if (name != "max.compaction.lag.ms" && name != "min.insync.replicas" &&
        !name.ends_with(".throttled.replicas") && !name.starts_with("local.retention.") &&
        config::check_topic_overrides({{name, value}})) {
      settings.emplace(name, value);
    }
  }
  return settings;
}

void add_topic(controller::Records& records, const std::string& name, Uuid id,
               const Properties& settings, const BackupLogs& logs, Uuid directory_id) {
  records.emplace_back(protocol::TopicRecord{name, id});
  for (auto log = logs.find({name, 0}); log != logs.end() && log->first.topic == name; ++log) {
    records.emplace_back(protocol::PartitionRecord{.partition_id = log->first.partition,
                                                   .topic_id = id,
                                                   .replicas = {backup_node},
                                                   .isr = {backup_node},
                                                   .leader = NodeId(),
                                                   .leader_epoch = log->second.last_epoch(),
                                                   .partition_epoch = 0,
                                                   .directories = {directory_id}});
  }
  for (const auto& [setting, value] : keeping_settings(settings)) {
    records.emplace_back(
        protocol::ConfigRecord{protocol::resource_type::topic, name, setting, value});
  }
}

void add_policies(controller::Records& records, const ClusterPolicies& policies) {
  for (const security::Acl& acl : policies.acls) {
    records.emplace_back(metadata::record_of(Uuid::random(), acl));
  }
  for (const auto& [names, quotas] : policies.quotas) {
    security::QuotaEntity entity;
    for (const auto& [type, name] : names) {
      entity[type] = name.empty() ? std::nullopt : std::optional(name);
    }
    for (const auto& [key, value] : quotas) {
      records.emplace_back(metadata::record_of(entity, key, value));
    }
  }
}

protocol::RegisterBrokerRecord stopped_broker(BrokerEpoch epoch, Uuid directory_id) {
  protocol::RegisterBrokerRecord broker{.broker_id = backup_node,
                                        .incarnation_id = Uuid::random(),
                                        .broker_epoch = epoch,
                                        .end_points = {{"PLAINTEXT", "localhost", 9092, 0}},
                                        .rack = std::nullopt,
                                        .log_dirs = {directory_id}};
  for (const metadata::Feature& feature : metadata::features) {
    broker.features.push_back({std::string(feature.name), feature.oldest, feature.newest});
  }
  return broker;
}

Status write_metadata_log(const std::string& directory, const controller::Records& records,
                          BackupFiles& files) {
  BECK_ASSIGN(const auto values,
              controller::encode_records(records, metadata::metadata_version::newest));
  BackupLog log(files, quorum::log_directory(directory), storage::metadata_topic_id, Offset(0));
  for (std::span<const Bytes> rest = values; !rest.empty();) {
    const size_t count = std::min(rest.size(), records_in_metadata_batch);
    BECK_TRY(log.append(quorum::build_batch(rest.first(count), wall_clock_ms()), LeaderEpoch(1)));
    rest = rest.subspan(count);
  }
  return log.close_at(log.end());
}

} // namespace

Status write_backup_metadata(const std::string& directory, const inspect::BackupManifest& manifest,
                             const ClusterPolicies& policies, const BackupLogs& logs,
                             Uuid offsets_topic_id, BackupFiles& files) {
  const Uuid directory_id = Uuid::random();
  controller::Records records = controller::new_cluster_records();
  // One replica has no use for it, and it would need a min.insync.replicas for the cluster.
  std::erase_if(records, [](const metadata::Record& record) {
    return std::get<protocol::FeatureLevelRecord>(record).name ==
           metadata::eligible_leaders_feature;
  });
  const controller::DirectoryFormat format{
      .meta_properties = {manifest.cluster_id, backup_node, directory_id},
      .bootstrap = records,
      .metadata_version = metadata::metadata_version::newest};
  const BrokerEpoch epoch(std::ssize(records));
  records.emplace_back(stopped_broker(epoch, directory_id));
  add_topic(records, std::string(protocol::offsets_topic), offsets_topic_id,
            {{"cleanup.policy", "compact"}}, logs, directory_id);
  for (const auto& [name, topic] : manifest.topics) {
    Properties settings = topic.settings.own;
    if (const std::string policy = trimmed_value(topic.settings.inherited, "cleanup.policy");
        !policy.empty() && policy != "delete") {
      settings.emplace("cleanup.policy", policy);
    }
    add_topic(records, name, topic.id, settings, logs, directory_id);
  }
  add_policies(records, policies);
  BECK_TRY(write_metadata_log(directory, records, files));

  storage::OffsetCheckpoint starts;
  storage::OffsetCheckpoint ends;
  for (const auto& [name, log] : logs) {
    starts[name] = log.start();
    ends[name] = log.end();
  }
  const std::pair<std::string_view, std::string> texts[] = {
      {storage::start_offsets_name, storage::format_offset_checkpoint(starts)},
      {storage::recovery_points_name, storage::format_offset_checkpoint(ends)},
      {storage::high_watermarks_name, storage::format_offset_checkpoint(ends)},
      {storage::first_dirty_offsets_name, storage::format_offset_checkpoint({})},
      {storage::clean_marker_name, storage::format_clean_marker(epoch)},
      {inspect::BackupManifest::file_name, manifest.to_json()}};
  for (const auto& [name, text] : texts) {
    BECK_TRY(local_file_system().replace_file(fmt::format("{}/{}", directory, name), text,
                                              Durability::cached));
  }
  return format.write(local_file_system(), directory);
}

} // namespace beck::pipeline
