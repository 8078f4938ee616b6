#pragma once

#include "pipeline/copy/source_topics.h"
#include "pipeline/progress_display.h"

namespace beck::pipeline {

struct BackupSummary {
  /// What the backup holds now.
  int64_t topics = 0;
  int64_t groups = 0;
  int64_t acls = 0;
  int64_t quotas = 0;
  /// What this run has fetched.
  int64_t new_records = 0;
  int64_t new_bytes = 0;
  /// What the user should know, a sentence each.
  std::vector<std::string> remarks;
};

/// Makes `directory` a backup of the selected topics, or brings it up to date, and blocks until it
/// is durable. The topics that it has already stay in it, selected or not. After a failure or a
/// kill it is as it was. `admin` is the source's, and `progress` may be null.
Result<BackupSummary> run_backup_job(client::Admin& admin, SourceCluster& source,
                                     const TopicSelection& selection, const std::string& directory,
                                     ProgressDisplay* progress);

} // namespace beck::pipeline
