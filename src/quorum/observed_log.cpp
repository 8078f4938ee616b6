#include "quorum/observed_log.h"

#include "base/logging.h"
#include "quorum/snapshot.h"

namespace beck::quorum {
namespace {

/// Held for the log, so that on a full disk the broker still hears of deleted topics. An idle
/// cluster's log takes some hours to use it up.
constexpr int64_t reserved_bytes = 2 * mebibyte;

} // namespace

Status ObservedLog::open() {
  Status loaded = load();
  if (loaded || loaded.error().system_code != 0) {
    return loaded;
  }
  log_warning("fetching the metadata log afresh, as the copy in {} cannot be used: {}",
              directory_.path(), loaded.error().message);
  return begin_afresh();
}

Status ObservedLog::load() {
  BECK_ASSIGN(log_, open_metadata_log(directory_, {}));
  log_->drop_empty_epochs();
  BECK_ASSIGN(const auto snapshot, choose_snapshot(directory_.file_system(), log_->directory(),
                                                   log_->start_offset(), log_->end_offset()));
  return snapshot ? load_snapshot(*snapshot) : Status();
}

Status ObservedLog::load_snapshot(storage::EpochOffset snapshot) {
  replica_.reset();
  membership_ = {};
  snapshot_ = snapshot;
  committed_ = snapshot.offset;
  snapshot_bytes_ = bytes_since_snapshot_ = 0;
  return read_snapshot(directory_.file_system(), snapshot_path(log_->directory(), snapshot),
                       membership_, [&](Offset, ByteView value) {
                         snapshot_bytes_ += std::ssize(value);
                         return replica_.apply(snapshot.offset - 1, value);
                       });
}

Status ObservedLog::begin_afresh() {
  log_.reset();
  replica_.reset();
  membership_ = {};
  snapshot_ = {LeaderEpoch(0), Offset(0)};
  committed_ = Offset(0);
  BECK_TRY(directory_.file_system().remove_tree(log_directory(directory_.path())));
  BECK_ASSIGN(log_, open_metadata_log(directory_, {}));
  return {};
}

storage::EpochOffset ObservedLog::end() const {
  return {std::max(log_->epochs().latest(), snapshot_.epoch), log_->end_offset()};
}

Status ObservedLog::append(ByteView batches, LeaderEpoch leader_epoch) {
  BECK_ASSIGN(const auto intact, storage::copied_batches(batches, leader_epoch));
  for (const record::Batch& batch : intact) {
    BECK_TRY(log_->append_copy(batch, wall_clock_ms()));
  }
  if (!intact.empty()) {
    log_->reserve(reserved_bytes);
  }
  return {};
}

Status ObservedLog::truncate(storage::EpochOffset divergence) {
  const Offset end = log_->common_end(divergence);
  if (end < committed_) {
    return failure("the controllers' log ends at offset {}, and this broker has seen {} committed; "
                   "if they have been restored from a backup, remove {}",
                   end, committed_, log_->directory());
  }
  BECK_ASSIGN(log_, std::move(*log_).truncate(end));
  log_->drop_empty_epochs();
  return {};
}

Status ObservedLog::commit(Offset high_watermark) {
  const Offset end = std::min(high_watermark, log_->end_offset());
  if (end <= committed_) {
    return {};
  }
  BECK_ASSIGN(const int64_t bytes, replay_log(*log_, committed_, end, membership_,
                                              [this](Offset offset, ByteView value) {
                                                return replica_.apply(offset, value);
                                              }));
  bytes_since_snapshot_ += bytes;
  committed_ = end;
  BECK_TRY(replica_.publish(end, membership_.kraft_version));
  snapshot_if_due();
  return {};
}

Status ObservedLog::install(storage::EpochOffset snapshot, ByteView contents) {
  FileSystem& file_system = directory_.file_system();
  BECK_TRY(file_system.replace_file(snapshot_path(log_->directory(), snapshot), contents,
                                    Durability::synced));
  BECK_ASSIGN(log_, std::move(*log_).restart_at(snapshot.offset));
  BECK_TRY(remove_snapshots_before(file_system, log_->directory(), snapshot.offset));
  BECK_TRY(load_snapshot(snapshot));
  return replica_.publish(committed_, membership_.kraft_version);
}

Result<bool> ObservedLog::close() {
  if (!log_) {
    return false;
  }
  BECK_ASSIGN(const storage::Flush flush, log_->plan_close());
  BECK_TRY(flush.run());
  return log_->is_closed();
}

void ObservedLog::snapshot_if_due() {
  const int64_t now_ms = steady_clock_ms();
  if (!limits_.is_due(snapshot_bytes_, bytes_since_snapshot_, now_ms - snapshot_taken_ms_)) {
    return;
  }
  const auto space = directory_.file_system().space(log_->directory());
  const bool has_room =
      space && space->usable_bytes > snapshot_bytes_ + bytes_since_snapshot_ + 2 * reserved_bytes;
  const auto values = has_room ? replica_.encode() : std::nullopt;
  if (!values) {
    return;
  }
  // After a failure too, the next attempt waits until as much again has been written.
  bytes_since_snapshot_ = 0;
  snapshot_taken_ms_ = now_ms;
  const storage::EpochOffset snapshot{log_->epochs().epoch_at(committed_ - 1), committed_};
  const auto write = [&]() -> Status {
    BECK_TRY(log_->roll());
    // A snapshot is of use only if the log reaches it.
    BECK_TRY(log_->flush());
    return write_snapshot(directory_.file_system(), snapshot_path(log_->directory(), snapshot),
                          snapshot.epoch, membership_, *values, wall_clock_ms());
  };
  if (const Status written = write(); !written) {
    log_warning("cannot snapshot the metadata log: {}", written.error().message);
    return;
  }
  snapshot_bytes_ = 0;
  for (const Bytes& value : *values) {
    snapshot_bytes_ += std::ssize(value);
  }
  trim_log(*log_, std::exchange(snapshot_, snapshot).offset)();
}

} // namespace beck::quorum
