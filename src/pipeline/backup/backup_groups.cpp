#include "pipeline/backup/backup_groups.h"

#include "coordinator/group/group_records.h"
#include "inspect/segment_list.h"
#include "protocol/topic_name.h"
#include "record/batch_builder.h"
#include "storage/batch_scanner.h"

namespace beck::pipeline {
namespace {

constexpr size_t offsets_batch_bytes = 256 * kibibyte;
/// The start of the year 3000. Kafka's coordinator adds to it, so it cannot be the greatest number.
constexpr int64_t far_future_ms = 32'503'680'000'000;

Status read_offsets_segment(const std::string& path, Offset end, BackedUpOffsets& offsets) {
  BECK_ASSIGN(const auto file, local_file_system().open(path, OpenMode::read));
  BECK_ASSIGN(const int64_t size, file->size());
  storage::BatchScanner scanner(*file, 0, size, storage::BatchScanner::Extent::whole_batches);
  const TopicPartition name{std::string(protocol::offsets_topic), 0};
  for (Buffer scratch;;) {
    BECK_ASSIGN(const auto batch, scanner.next());
    if (!batch || batch->base_offset() >= end) {
      return {};
    }
    if (!batch->has_valid_crc()) {
      return failure("{} is damaged at offset {}; see 'beck verify'", path, batch->base_offset());
    }
    const client::FetchedBatch stored{&name, *batch, Offset(0), end};
    BECK_TRY(stored.visit_records(scratch, [&](const record::Record& record) -> Result<bool> {
      BECK_ASSIGN(const auto change,
                  coordinator::decode_change(record.key.value_or(""), record.value));
      if (const auto* commit = std::get_if<coordinator::OffsetChange>(&change);
          commit && commit->value) {
        offsets[{commit->group, commit->partition}] = {
            commit->value->offset, commit->value->metadata, commit->value->commit_timestamp};
      }
      return true;
    }));
  }
}

} // namespace

Result<BackedUpOffsets> read_backed_up_offsets(const std::string& directory,
                                               const inspect::BackupManifest& last) {
  BECK_ASSIGN(const auto list, inspect::SegmentList::read(
                                   fmt::format("{}/{}-0", directory, protocol::offsets_topic)));
  BackedUpOffsets offsets;
  for (const inspect::SegmentFile& segment : list.segments) {
    BECK_TRY(read_offsets_segment(segment.log_path(), last.offsets_end, offsets));
  }
  return offsets;
}

Status write_backed_up_offsets(const BackedUpOffsets& offsets, BackupLog& log) {
  record::BatchBuilder builder;
  size_t left = offsets.size();
  for (const auto& [key, saved] : offsets) {
    const coordinator::Record record = coordinator::encode_change(
        coordinator::OffsetChange{key.first, key.second,
                                  protocol::OffsetCommitValue{.offset = saved.offset,
                                                              .metadata = saved.metadata,
                                                              .commit_timestamp = saved.seen_ms,
                                                              .expire_timestamp = far_future_ms}});
    builder.append({saved.seen_ms, record.key, *record.value});
    if (--left == 0 || builder.size() >= offsets_batch_bytes) {
      BECK_TRY(log.append(std::exchange(builder, record::BatchBuilder()).finish()));
    }
  }
  return {};
}

} // namespace beck::pipeline
