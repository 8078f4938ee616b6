#include "quorum/metadata_log.h"

#include "base/clock.h"
#include "base/logging.h"
#include "protocol/topic_name.h"
#include "quorum/snapshot.h"
#include "storage/partition_metadata.h"

namespace beck::quorum {

SnapshotLimits SnapshotLimits::from(const config::BrokerSettings& settings) {
  return {settings.number("metadata.log.max.record.bytes.between.snapshots"),
          settings.number("metadata.log.max.snapshot.interval.ms")};
}

bool SnapshotLimits::is_due(int64_t snapshot_bytes, int64_t log_bytes, int64_t age_ms) const {
  // Less than this is read in no time.
  constexpr int64_t min_bytes = mebibyte;
  // A start then reads no more than about twice what the metadata comes to.
  const int64_t due_bytes = std::min(max_bytes, std::max(min_bytes, snapshot_bytes));
  return log_bytes >= due_bytes ||
         (log_bytes > 0 && max_interval_ms > 0 && age_ms >= max_interval_ms);
}

std::string log_directory(const std::string& data_directory) {
  return fmt::format("{}/{}-0", data_directory, protocol::metadata_topic);
}

Result<std::unique_ptr<storage::Log>> open_metadata_log(storage::DataDirectory& data_directory,
                                                        const storage::LogHints& hints) {
  FileSystem& file_system = data_directory.file_system();
  const std::string directory = log_directory(data_directory.path());
  BECK_TRY(file_system.make_directory(directory));
  BECK_ASSIGN(const Uuid topic_id, storage::read_topic_id(file_system, directory));
  if (!topic_id.is_set()) {
    BECK_TRY(storage::write_topic_id(file_system, directory, storage::metadata_topic_id));
  }
  // Only snapshots trim this log, and they roll it too.
  const auto config = std::make_shared<config::LogConfig>(config::LogConfig::resolve({}, {}));
  config->deletes = false;
  config->segment_ms = INT64_MAX;
  return storage::Log::open(data_directory.files(), directory, hints, config);
}

Result<int64_t> replay_log(const storage::Log& log, Offset start, Offset end,
                           Membership& membership, const ValueVisitor& on_value) {
  Offset expected = start;
  int64_t bytes = 0;
  BECK_TRY(storage::replay_batches(
      start, end,
      [&](Offset offset, const storage::ReadLimits& limits) -> Result<storage::PlannedRead> {
        return log.plan_read(offset, limits);
      },
      [&](const record::Batch& batch) -> Status {
        if (batch.base_offset() != expected) {
          return failure(ErrorCode::corrupt_message, "its log has no batch at offset {}", expected);
        }
        expected = batch.next_offset();
        bytes += batch.size();
        return read_batch(batch, membership, on_value);
      }));
  return bytes;
}

Task trim_log(storage::Log& log, Offset offset) {
  log.advance_start(offset);
  const auto trim = [removal = log.expire_segments(offset, wall_clock_ms()), offset]() -> Status {
    BECK_TRY(removal);
    BECK_TRY(removal->run());
    return remove_snapshots_before(*removal->file_system, removal->directory, offset);
  };
  return [trim] {
    if (const Status trimmed = trim(); !trimmed) {
      log_warning("cannot trim the metadata log: {}", trimmed.error().message);
    }
  };
}

} // namespace beck::quorum
