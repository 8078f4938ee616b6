#include "inspect/record_deletion.h"

#include "inspect/stored_log.h"
#include "protocol/topic_name.h"
#include "storage/file_names.h"
#include "storage/leader_epochs.h"
#include "storage/segment_files.h"

#include <algorithm>

namespace beck::inspect {
namespace {

using namespace storage;

Status remove_segments_before(StoredLog& log, Offset start) {
  FileSystem& files = local_file_system();
  const std::string& directory = log.replica().path;
  const auto& segments = log.segments();
  const bool takes_active = start == log.end_offset() && segments.back().base_offset < start;
  // Read before the segments go, and written once there is room.
  Bytes snapshot;
  if (takes_active) {
    BECK_ASSIGN(const ProducerState* const producers, log.producers());
    snapshot = encode_producer_snapshot(producers->snapshot());
  }
  BECK_TRY(recover_swaps(files, directory));
  Removal removal{&files, directory};
  for (size_t i = 0; i + 1 < segments.size() && segments[i + 1].base_offset <= start; ++i) {
    removal.base_offsets.push_back(segments[i].base_offset);
  }
  BECK_TRY(removal.run());
  if (!takes_active) {
    return {};
  }
  FileCache cache(files, 1);
  BECK_TRY(Segment(cache, directory, start).create());
  BECK_TRY(Removal({&files, directory, {segments.back().base_offset}}).run());
  return files.replace_file(offset_file_path(directory, start, snapshot_suffix), snapshot,
                            Durability::synced);
}

Status record_start(const Replica& replica, Offset start) {
  FileSystem& files = local_file_system();
  // It is read afresh, since another partition's row may have changed.
  const std::string& path = replica.directory->start_offsets.path;
  const auto rows = files.read_file(path);
  BECK_TRY(rows || is_missing_file(rows.error()) ? Status() : rows.error());
  BECK_ASSIGN(OffsetCheckpoint starts, parse_offset_checkpoint(rows ? *rows : ""));
  starts[replica.name] = start;
  BECK_TRY(files.replace_file(path, format_offset_checkpoint(starts), Durability::synced));

  const std::string epochs_path = fmt::format("{}/{}", replica.path, leader_epochs_name);
  const auto text = files.read_file(epochs_path);
  auto epochs = LeaderEpochs::parse(text ? *text : "");
  return epochs && epochs->truncate_before(start)
             ? files.replace_file(epochs_path, epochs->format(), Durability::synced)
             : Status();
}

} // namespace

Result<Offset> delete_records(const Survey& survey, const TopicPartition& name, Offset offset) {
  if (protocol::is_internal_topic(name.topic) || name.topic == protocol::metadata_topic) {
    return failure(ErrorCode::invalid_topic_exception,
                   "the records of an internal topic cannot be deleted");
  }
  std::vector<StoredLog> copies;
  Offset high_watermark;
  for (const Replica& replica :
       std::ranges::equal_range(survey.replicas, name, {}, &Replica::name)) {
    if (replica.topic == nullptr) {
      continue;
    }
    if (const config::LogConfig config = survey.config_of(replica);
        config.compacts && !config.deletes) {
      return failure(ErrorCode::policy_violation, "the topic's cleanup.policy does not allow it");
    }
    if (!replica.directory->start_offsets.fault.empty()) {
      return failure("{} is damaged; run 'beck repair' first",
                     replica.directory->start_offsets.path);
    }
    BECK_ASSIGN(StoredLog log, StoredLog::open(survey, replica));
    if (!log.segments().empty()) {
      high_watermark = std::max(high_watermark, log.high_watermark());
      copies.push_back(std::move(log));
    }
  }
  if (copies.empty()) {
    return failure(ErrorCode::unknown_topic_or_partition, "{}",
                   survey.metadata.path.empty() ? "no directory has the metadata log"
                                                : "it is in none of the directories");
  }
  const Offset wanted = offset == Offset() ? high_watermark : offset;
  if (wanted < Offset(0) || wanted > high_watermark) {
    return failure(ErrorCode::offset_out_of_range, "the high watermark is {}", high_watermark);
  }
  Offset low_watermark(INT64_MAX);
  for (StoredLog& log : copies) {
    const Offset start = std::clamp(wanted, log.start_offset(), log.end_offset());
    BECK_TRY(remove_segments_before(log, start));
    BECK_TRY(record_start(log.replica(), start));
    low_watermark = std::min(low_watermark, start);
  }
  return low_watermark;
}

} // namespace beck::inspect
