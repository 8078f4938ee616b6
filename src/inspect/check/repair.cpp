#include "inspect/check/repair.h"

#include "inspect/check/partition_repair.h"
#include "storage/clean_marker.h"
#include "storage/file_names.h"

#include <algorithm>

namespace beck::inspect {
namespace {

using Action = PartitionCheck::Action;

Status repair_checkpoint(const Examination& examination, const Directory& directory,
                         const Checkpoint& checkpoint, BackupEditor& editor) {
  storage::OffsetCheckpoint offsets = checkpoint.offsets;
  for (const PartitionCheck& check : examination.partitions) {
    const auto row = offsets.find(check.replica.name);
    if (row == offsets.end() || check.replica.directory != &directory || check.findings.empty() ||
        check.action == Action::leave) {
      continue;
    }
    // A start that is wrong may be so by any amount, and too late a one would delete records.
    const bool is_start = &checkpoint == &directory.start_offsets;
    if (check.action != Action::repair_in_place ||
        (is_start && std::ranges::count(check.wrong_checkpoints, &checkpoint) > 0)) {
      offsets.erase(row);
    } else if (!is_start) {
      row->second = std::min(row->second, check.end_offset);
    }
  }
  if (offsets == checkpoint.offsets && checkpoint.fault.empty()) {
    return {};
  }
  return editor.replace(checkpoint.path, storage::format_offset_checkpoint(offsets));
}

} // namespace

Status repair(const Examination& examination, FileSystem& files,
              const Callback<void(const std::string&)>& on_saved) {
  BackupEditor editor(files, examination.survey, on_saved);
  for (const std::string& path : examination.damaged_clean_markers) {
    BECK_TRY(editor.remove(path));
  }
  for (const PartitionCheck& check : examination.partitions) {
    if (check.findings.empty()) {
      continue;
    }
    const Replica& replica = check.replica;
    if (check.action == Action::repair_in_place) {
      BECK_TRY(repair_partition(examination.survey, check, editor));
    } else if (check.action == Action::refetch) {
      // A broker that says it stopped cleanly is believed to have all its records (KIP-966).
      BECK_TRY(
          editor.remove(fmt::format("{}/{}", replica.directory->path, storage::clean_marker_name)));
      BECK_TRY(empty_partition(check, editor));
    } else if (check.action == Action::set_aside) {
      const std::string path =
          replica.directory->path + '/' + storage::retired_directory_name(replica.name, "stray");
      BECK_TRY(files.rename(replica.path, path));
      BECK_TRY(files.sync_directory(replica.directory->path));
      on_saved(path);
    }
  }
  // These come last, because until then they are what shows that records are missing.
  for (const Directory& directory : examination.survey.directories) {
    for (const Checkpoint* checkpoint : directory.checkpoints()) {
      BECK_TRY(repair_checkpoint(examination, directory, *checkpoint, editor));
    }
  }
  return {};
}

} // namespace beck::inspect
