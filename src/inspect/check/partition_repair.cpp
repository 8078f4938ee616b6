#include "inspect/check/partition_repair.h"

#include "inspect/check/producer_history.h"
#include "storage/batch_scanner.h"
#include "storage/file_names.h"
#include "storage/leader_epochs.h"
#include "storage/partition_metadata.h"
#include "storage/segment.h"
#include "storage/segment_files.h"

#include <algorithm>

// What describes a log goes before the log changes, and comes back after. So a repair that is cut
// short leaves files missing, which the next one notices, and never files that are wrong.

namespace beck::inspect {
namespace {

using namespace storage;

Status copy_range(const File& source, int64_t position, int64_t end, File& target,
                  int64_t& written) {
  Bytes part;
  for (; position < end; position += std::ssize(part), written += std::ssize(part)) {
    part.resize(std::min(end - position, mebibyte));
    BECK_TRY(source.read_at(position, part));
    BECK_TRY(target.write_at(written, part));
  }
  return {};
}

class PartitionRepair {
public:
  PartitionRepair(const Survey& survey, const PartitionCheck& check, BackupEditor& editor)
      : survey_(survey), check_(check), editor_(editor), files_(editor.files()),
        directory_(check.replica.path) {}

  Status run() {
    BECK_TRY(files_.make_directory(directory_));
    BECK_TRY(finish_swaps());
    for (const std::string& path : check_.discards) {
      BECK_TRY(editor_.remove(path));
    }
    for (const SegmentCheck& segment : check_.segments) {
      BECK_TRY(segment.flaws.empty() ? Status() : repair_log(segment));
    }
    BECK_TRY(derive_from_whole_log());
    for (const SegmentCheck& segment : check_.segments) {
      BECK_TRY(segment.flaws.empty() && segment.index_findings.empty() ? Status()
                                                                       : rebuild_indexes(segment));
    }
    if (check_.topic_id.is_set()) {
      const std::string path = fmt::format("{}/{}", directory_, partition_metadata_name);
      BECK_TRY(editor_.remove(path));
      BECK_TRY(write_topic_id(files_, directory_, check_.topic_id));
      BECK_TRY(files_.sync_file(path));
    }
    BECK_TRY(files_.sync_directory(directory_));
    return files_.sync_directory(parent_of(directory_));
  }

private:
  static Offset base_of(const SegmentCheck& segment) {
    return segment.new_base_offset.is_set() ? segment.new_base_offset : segment.file.base_offset;
  }
  std::string path_of(Offset base, std::string_view suffix) const {
    return offset_file_path(directory_, base, suffix);
  }

  Status finish_swaps() {
    for (const SegmentFile& file : check_.files.segments) {
      BECK_TRY(file.is_swap ? editor_.remove(path_of(file.base_offset, log_suffix)) : Status());
    }
    return recover_swaps(files_, directory_);
  }

  Status take_out_indexes(Offset base) {
    BECK_TRY(editor_.remove(path_of(base, time_index_suffix)));
    return editor_.remove(path_of(base, offset_index_suffix));
  }

  Status repair_log(const SegmentCheck& segment) {
    const Offset base = segment.file.base_offset;
    const std::string path = path_of(base, log_suffix);
    const DamagedRange& first = segment.flaws.front();
    // A cut needs next to no space, which matters on a full disk.
    if (first.position + first.size == segment.size && !segment.new_base_offset.is_set()) {
      BECK_TRY(editor_.truncate(path, first.position));
      BECK_TRY(take_out_indexes(base));
      BECK_ASSIGN(const auto file, files_.open(path, OpenMode::write));
      BECK_TRY(file->write_at(first.position, first.replacement));
      return file->sync();
    }
    // These are the stages of a compaction, which either broker undoes or completes.
    const std::string final_path = path_of(base_of(segment), log_suffix);
    const std::string draft = final_path + std::string(cleaned_suffix);
    const std::string finished = final_path + std::string(swap_suffix);
    if (Status written = write_corrected(segment, draft); !written) {
      static_cast<void>(files_.remove(draft));
      return written;
    }
    BECK_TRY(take_out_indexes(base));
    BECK_TRY(files_.rename(draft, finished));
    BECK_TRY(files_.sync_directory(directory_));
    BECK_TRY(editor_.remove(path));
    BECK_TRY(files_.rename(finished, final_path));
    return files_.sync_directory(directory_);
  }

  Status write_corrected(const SegmentCheck& segment, const std::string& path) {
    BECK_ASSIGN(const auto target, files_.open(path, OpenMode::replace));
    if (segment.size > 0) {
      BECK_ASSIGN(const auto source,
                  files_.open(path_of(segment.file.base_offset, log_suffix), OpenMode::read));
      int64_t position = 0;
      int64_t written = 0;
      for (const DamagedRange& flaw : segment.flaws) {
        BECK_TRY(copy_range(*source, position, flaw.position, *target, written));
        BECK_TRY(target->write_at(written, flaw.replacement));
        written += std::ssize(flaw.replacement);
        position = flaw.position + flaw.size;
      }
      BECK_TRY(copy_range(*source, position, segment.size, *target, written));
    }
    return target->sync();
  }

  Status rebuild_indexes(const SegmentCheck& check) {
    BECK_TRY(take_out_indexes(base_of(check)));
    constexpr size_t segment_files = 3;
    FileCache cache(files_, segment_files);
    Segment segment(cache, directory_, base_of(check));
    BECK_ASSIGN(const int64_t bad_bytes,
                segment.rebuild(survey_.config_of(check_.replica).index_interval_bytes,
                                [](const record::Batch&) {}));
    if (bad_bytes > 0) {
      return failure("{} has changed since it was checked; run the repair again",
                     segment.log_file()->path());
    }
    BECK_TRY(segment.seal());
    for (const CachedFile* file : segment.files()) {
      BECK_TRY(files_.sync_file(file->path()));
    }
    return {};
  }

  /// The epochs, the aborted transactions and the producers' snapshot.
  Status derive_from_whole_log() {
    if (!check_.rewrites_epochs && !check_.writes_producer_snapshot &&
        std::ranges::none_of(check_.segments, &SegmentCheck::rebuilds_aborted)) {
      return {};
    }
    LeaderEpochs epochs;
    ProducerState producers =
        check_.segments.empty() ? ProducerState()
                                : producers_at_start(directory_, base_of(check_.segments.front()));
    for (const SegmentCheck& segment : check_.segments) {
      BECK_ASSIGN(const auto file,
                  files_.open(path_of(base_of(segment), log_suffix), OpenMode::read));
      BECK_ASSIGN(const int64_t size, file->size());
      Bytes aborted;
      for (BatchScanner scanner(*file, 0, size, BatchScanner::Extent::whole_batches);;) {
        BECK_ASSIGN(const auto batch, scanner.next());
        if (!batch) {
          break;
        }
        epochs.begin(batch->leader_epoch(), batch->base_offset());
        if (const auto entry = producers.aborted_by(*batch)) {
          entry->append_to(aborted);
        }
        producers.apply(*batch);
      }
      BECK_TRY(segment.rebuilds_aborted
                   ? editor_.replace(path_of(base_of(segment), transaction_index_suffix), aborted)
                   : Status());
    }
    if (check_.writes_producer_snapshot) {
      BECK_TRY(editor_.replace(path_of(check_.end_offset, snapshot_suffix),
                               encode_producer_snapshot(producers.snapshot())));
    }
    return check_.rewrites_epochs
               ? editor_.replace(fmt::format("{}/{}", directory_, leader_epochs_name),
                                 epochs.format())
               : Status();
  }

  const Survey& survey_;
  const PartitionCheck& check_;
  BackupEditor& editor_;
  FileSystem& files_;
  const std::string& directory_;
};

} // namespace

Status repair_partition(const Survey& survey, const PartitionCheck& check, BackupEditor& editor) {
  return PartitionRepair(survey, check, editor).run();
}

Status empty_partition(const PartitionCheck& check, BackupEditor& editor) {
  const std::string& directory = check.replica.path;
  BECK_TRY(editor.files().make_directory(directory));
  BECK_ASSIGN(const auto entries, editor.files().list(directory));
  // Newest first, so that whatever is left is a log that a follower can go on from.
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    if (entry->name != partition_metadata_name && entry->name != "quorum-state") {
      BECK_TRY(editor.remove(directory + '/' + entry->name));
    }
  }
  return {};
}

} // namespace beck::inspect
