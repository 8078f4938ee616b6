#pragma once

#include "inspect/check/partition_check.h"

namespace beck::inspect {

/// Everything that is wrong in the directories of one broker, and the plan for repairing it.
struct Examination {
  struct Options {
    /// The caller holds the directories' locks.
    bool is_locked = false;
    /// See PartitionCheck::conclude.
    bool accepts_loss = false;
    /// Called a few times a second, on the caller's thread, with the bytes read and to be read.
    Callback<void(int64_t done, int64_t total)> on_progress;
  };

  /// Reads every log, on all cores, and writes nothing. Beside a running broker it looks twice,
  /// and keeps the findings that last.
  static Result<Examination> run(const std::vector<std::string>& paths, const Options& options);

  Survey survey;
  std::vector<PartitionCheck> partitions;
  /// About the files at the top of a directory.
  std::vector<Finding> findings;
  /// What follows from repairing those.
  std::vector<std::string> consequences;
  /// What could not be checked, or is only odd.
  std::vector<std::string> remarks;
  std::vector<std::string> damaged_clean_markers;

  int64_t segment_count = 0;
  int64_t batch_count = 0;
  int64_t byte_count = 0;

  size_t finding_count() const;
};

/// Checks the files at the top of each directory.
void check_directories(Examination& examination);
/// Compares the partitions' directories with the metadata, adding those that are missing.
void check_assignments(Examination& examination);
/// Finds the groups whose offsets are beyond the ends of the logs, once those have been checked.
void check_group_offsets(Examination& examination);

} // namespace beck::inspect
