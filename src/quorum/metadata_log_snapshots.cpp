#include "base/logging.h"
#include "quorum/metadata_log.h"
#include "quorum/snapshot.h"

#include <algorithm>

// Taking, loading and installing the snapshots of the metadata log.

namespace beck::quorum {

bool SnapshotLimits::is_due(int64_t snapshot_bytes, int64_t log_bytes, int64_t age_ms) const {
  // Less than this is read in no time.
  constexpr int64_t min_bytes = mebibyte;
  // A start then reads no more than about twice what the metadata comes to.
  const int64_t due_bytes = std::min(max_bytes, std::max(min_bytes, snapshot_bytes));
  return log_bytes >= due_bytes ||
         (log_bytes > 0 && max_interval_ms > 0 && age_ms >= max_interval_ms);
}

/// Held for the log, so that on a full disk topics can still be deleted and retention lowered. An
/// idle Apache controller writes too, and takes some hours to use it up.
int64_t MetadataLog::reserved_bytes() const {
  return copy_kind_ == CopyKind::only_copy ? mebibyte : 2 * mebibyte;
}

Status MetadataLog::load_snapshot(storage::EpochOffset snapshot) {
  state_machine_.reset();
  history_ = {ConfigurationEntry{snapshot.offset, snapshot.offset}};
  snapshot_ = snapshot;
  committed_ = snapshot.offset;
  snapshot_bytes_ = bytes_since_snapshot_ = 0;
  return read_snapshot(file_system(), snapshot_path(path(), snapshot), history_[0].configuration,
                       [&](Offset, ByteView value) {
                         snapshot_bytes_ += std::ssize(value);
                         return state_machine_.apply(snapshot.offset - 1, value);
                       });
}

Status MetadataLog::install(storage::EpochOffset snapshot, ByteView contents) {
  if (snapshot.offset < committed_) {
    return failure("the leader's snapshot ends at offset {}, and this node has seen {} committed",
                   snapshot.offset, committed_);
  }
  BECK_TRY(remove_expired_segments());
  // What lies beyond a snapshot that is needed is not the leader's, and must not outlive a crash.
  if (log_->end_offset() > snapshot.offset) {
    BECK_ASSIGN(log_, std::move(*log_).cut_back_to(snapshot.offset));
  }
  BECK_TRY(
      file_system().replace_file(snapshot_path(path(), snapshot), contents, Durability::synced));
  BECK_ASSIGN(log_, std::move(*log_).restart_at(snapshot.offset));
  BECK_TRY(remove_snapshots_before(file_system(), path(), snapshot.offset));
  BECK_TRY(load_snapshot(snapshot));
  return state_machine_.publish(committed_);
}

/// A crash in install() leaves a log that does not lead into the latest snapshot.
Status MetadataLog::finish_installing(NodeId self) {
  BECK_ASSIGN(const auto snapshots, list_snapshots(file_system(), path()));
  if (snapshots.empty()) {
    return {};
  }
  const storage::EpochOffset latest = snapshots.back();
  const LeaderEpoch last_epoch = log_->epochs().latest();
  if (log_->end_offset() > latest.offset ||
      (log_->end_offset() == latest.offset &&
       (!last_epoch.is_set() || last_epoch == latest.epoch))) {
    return {};
  }
  VoterConfiguration named;
  const Status whole = read_snapshot(file_system(), snapshot_path(path(), latest), named,
                                     [](Offset, ByteView) { return Status(); });
  // With nobody to have sent it, the snapshot is what is left of a log that has been lost.
  const auto is_peer = [self](const Voter& voter) { return voter.voter_id != self; };
  const bool had_peers = copy_kind_ != CopyKind::only_copy ||
                         (named.voters && std::ranges::any_of(named.voters->voters, is_peer));
  if (whole && had_peers) {
    BECK_ASSIGN(log_, std::move(*log_).restart_at(latest.offset));
    return remove_snapshots_before(file_system(), path(), latest.offset);
  }
  return {};
}

Status MetadataLog::snapshot_if_due() {
  const int64_t now_ms = world_.steady_ms();
  if (!takes_snapshots_ || is_taking_snapshot_ || !unwritten_.empty() ||
      !limits_.is_due(snapshot_bytes_, bytes_since_snapshot_, now_ms - snapshot_started_ms_)) {
    return {};
  }
  const auto space = file_system().space(path());
  const bool has_room =
      space && space->usable_bytes > snapshot_bytes_ + bytes_since_snapshot_ + 2 * reserved_bytes();
  StateMachine::Encoder encode = has_room ? state_machine_.encoder() : StateMachine::Encoder();
  if (!encode) {
    return {};
  }
  // After a failure too, the next attempt waits until as much again has been written.
  bytes_since_snapshot_ = 0;
  snapshot_started_ms_ = now_ms;
  const storage::EpochOffset snapshot{log_->epochs().epoch_at(committed_ - 1), committed_};
  if (const Status rolled = log_->roll(); !rolled) {
    finish_snapshot(snapshot, rolled.error());
    return {};
  }
  // A snapshot is of use only if the log reaches it.
  BECK_TRY(log_->flush());
  log_->reserve(reserved_bytes());
  is_taking_snapshot_ = true;
  auto write = [&files = file_system(), path = snapshot_path(path(), snapshot), snapshot,
                configuration = committed_configuration(), wall_ms = world_.wall_ms(),
                encode = std::move(encode)]() -> Result<int64_t> {
    BECK_ASSIGN(const std::vector<Bytes> values, encode());
    BECK_TRY(write_snapshot(files, path, snapshot.epoch, configuration, values, wall_ms));
    BECK_ASSIGN(const FileStatus status, files.status(path));
    return status.size;
  };
  const auto size = std::make_shared<Result<int64_t>>(0);
  world_.run_in_background([size, write = std::move(write)] { *size = write(); },
                           [this, snapshot, size] { finish_snapshot(snapshot, *size); });
  return {};
}

Status MetadataLog::remove_expired_segments() {
  BECK_TRY((storage::Removal{&file_system(), path(), expired_segments_}.run()));
  expired_segments_.clear();
  return {};
}

/// The snapshot before is kept as a fallback, with the log after it.
void MetadataLog::finish_snapshot(storage::EpochOffset snapshot, const Result<int64_t>& size) {
  is_taking_snapshot_ = false;
  const auto trim = [&]() -> Status {
    BECK_TRY(size);
    if (snapshot.offset <= snapshot_.offset) { // The leader's has come meanwhile.
      return remove_snapshots_before(file_system(), path(), snapshot_.offset);
    }
    snapshot_bytes_ = *size;
    const Offset kept = std::exchange(snapshot_, snapshot).offset;
    log_->advance_start(kept);
    BECK_ASSIGN(const storage::Removal removal, log_->expire_segments(kept, world_.wall_ms()));
    expired_segments_.insert(expired_segments_.end(), removal.base_offsets.begin(),
                             removal.base_offsets.end());
    BECK_TRY(remove_expired_segments());
    return remove_snapshots_before(file_system(), path(), kept);
  };
  if (const Status trimmed = trim(); !trimmed) {
    log_warning("cannot snapshot and trim the metadata log: {}", trimmed.error().message);
  }
}

} // namespace beck::quorum
