#pragma once

#include "pipeline/copy/copy_options.h"
#include "pipeline/progress_display.h"

namespace beck::pipeline {

/// How far a copy has come. Only what is committed counts.
struct CopyStatus {
  int64_t topics = 0;
  int64_t read_records = 0;
  int64_t written_records = 0;
  int64_t skipped_records = 0;
  /// How many of the source's offsets were still to be copied at the last look.
  int64_t lag = 0;
  int64_t placed_groups = 0;
  int64_t unplaced_groups = 0;
  bool is_exactly_once = true;
  /// Whether an earlier run had begun it.
  bool is_resumed = false;
  /// The signal that has stopped it, or 0.
  int signal = 0;

  bool operator==(const CopyStatus&) const = default;
};

struct CopyEvents {
  /// It may be null.
  ProgressDisplay* progress = nullptr;
  /// Something that the user should know, as a sentence.
  Callback<void(const std::string&)> on_remark;
  /// While it follows its source: about once a second, after the groups are placed.
  Callback<void(const CopyStatus&)> on_status;
};

/// Copies topics, each record once and in order, and blocks until it is done or stopped by a
/// signal. `source_admin` is the source's, and the job runs on its loop. After a failure or a kill,
/// the same call goes on from the last commit.
Result<CopyStatus> run_copy_job(client::Admin& source_admin, SourceCluster& source,
                                client::Admin& destination_admin, DestinationCluster& destination,
                                const CopyOptions& options, const CopyEvents& events);

} // namespace beck::pipeline
