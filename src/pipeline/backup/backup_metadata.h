#pragma once

#include "inspect/backup_manifest.h"
#include "pipeline/backup/backup_log.h"
#include "pipeline/backup/policies.h"

namespace beck::pipeline {

using BackupLogs = std::map<TopicPartition, BackupLog>;

/// Makes a directory of closed logs that of a node with both roles, the id 1 and a clean shutdown:
/// the metadata log, the checkpoints and "meta.properties". In its metadata no topic's records
/// expire or are compacted. `offsets_topic_id` is that of __consumer_offsets.
Status write_backup_metadata(const std::string& directory, const inspect::BackupManifest& manifest,
                             const ClusterPolicies& policies, const BackupLogs& logs,
                             Uuid offsets_topic_id, BackupFiles& files);

} // namespace beck::pipeline
