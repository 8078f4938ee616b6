#pragma once

#include "client/admin/group_offsets.h"
#include "inspect/backup_manifest.h"
#include "pipeline/backup/backup_log.h"

// The groups' offsets in a backup, which are the records of its __consumer_offsets-0.

namespace beck::pipeline {

struct BackedUpOffset {
  Offset offset;
  std::string metadata;
  /// When a run last found it in the source.
  int64_t seen_ms = 0;
};

using BackedUpOffsets = std::map<std::pair<std::string, TopicPartition>, BackedUpOffset>;

/// Those that the last run wrote, without what a client of the served backup has committed.
Result<BackedUpOffsets> read_backed_up_offsets(const std::string& directory,
                                               const inspect::BackupManifest& last);

/// They never expire, however long after the backup a broker serves it.
Status write_backed_up_offsets(const BackedUpOffsets& offsets, BackupLog& log);

} // namespace beck::pipeline
