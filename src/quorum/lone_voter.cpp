#include "quorum/lone_voter.h"

#include "base/logging.h"
#include "quorum/quorum_state.h"
#include "quorum/snapshot.h"

namespace beck::quorum {
namespace {

constexpr int16_t newest_kraft_version = 1;
/// Held for the log, so that on a full disk topics can still be deleted and retention lowered.
constexpr int64_t reserved_bytes = mebibyte;

Status check_is_lone(const Membership& membership, NodeId self) {
  if (membership.kraft_version > newest_kraft_version) {
    return failure("kraft.version {} is newer than beck reads", membership.kraft_version);
  }
  const auto& voters = membership.voters;
  if (voters ? voters->voters.size() != 1 || voters->voters[0].voter_id != self
             : membership.last_leader.is_set() && membership.last_leader != self) {
    return failure("its quorum has other controllers, and this would be a lone node; to join them, "
                   "set process.roles=broker");
  }
  return {};
}

} // namespace

Status LoneVoter::format(FileSystem& file_system, const std::string& data_directory,
                         const VoterIdentity& self) {
  const std::string directory = log_directory(data_directory);
  BECK_TRY(file_system.make_directory(directory));
  const protocol::VotersRecord::Voter voter{
      self.id,
      self.directory_id,
      {{self.listener_name, self.address.host, self.address.port}},
      {0, newest_kraft_version}};
  const Membership membership{newest_kraft_version, protocol::VotersRecord{0, {voter}}};
  return write_snapshot(file_system, snapshot_path(directory, {LeaderEpoch(0), Offset(0)}),
                        LeaderEpoch(0), membership, {}, wall_clock_ms());
}

Result<std::unique_ptr<LoneVoter>> LoneVoter::open(storage::DataDirectory& data_directory,
                                                   NodeId self, Threads threads,
                                                   const ValueVisitor& on_value,
                                                   CommitListener on_commit,
                                                   const Callback<Status()>& check_values) {
  std::unique_ptr<LoneVoter> voter(
      new LoneVoter(data_directory.file_system(), threads, std::move(on_commit)));
  BECK_TRY(voter->load(data_directory, on_value));
  BECK_TRY(check_is_lone(voter->membership_, self));
  BECK_TRY(check_values ? check_values() : Status());
  BECK_TRY(data_directory.mark_in_use());
  BECK_TRY(voter->become_leader(self));
  return voter;
}

Status LoneVoter::load(storage::DataDirectory& data_directory, const ValueVisitor& on_value) {
  // Every batch was synced before it counted, so only the very end may be cut.
  BECK_ASSIGN(log_, open_metadata_log(data_directory,
                                      {data_directory.was_closed_cleanly(), Offset(INT64_MAX)}));
  const std::string& directory = log_->directory();
  synced_end_ = data_directory.was_closed_cleanly() ? log_->end_offset() : Offset(0);

  BECK_ASSIGN(const auto snapshot,
              choose_snapshot(file_system_, directory, log_->start_offset(), log_->end_offset()));
  if (snapshot) {
    snapshot_ = *snapshot;
    BECK_TRY(read_snapshot(file_system_, snapshot_path(directory, snapshot_), membership_,
                           [&](Offset, ByteView value) {
                             snapshot_bytes_ += std::ssize(value);
                             return on_value(snapshot_.offset - 1, value);
                           }));
  }
  BECK_ASSIGN(bytes_since_snapshot_,
              replay_log(*log_, snapshot_.offset, log_->end_offset(), membership_, on_value));
  return {};
}

Status LoneVoter::become_leader(NodeId self) {
  BECK_ASSIGN(const LeaderEpoch stored, read_quorum_epoch(file_system_, log_->directory()));
  const LeaderEpoch epoch = std::max({stored, snapshot_.epoch, log_->epochs().latest()}).next();
  // With no other voter to remember a vote for, the log's own epoch is enough.
  BECK_TRY(unless_disk_full(
      write_lone_leader_state(file_system_, log_->directory(), self, epoch, kraft_version())));
  log_->begin_epoch(epoch);

  // The first leader copies the voters from the formatter's snapshot into the log.
  std::vector<ControlRecord> records;
  if (end_offset() == Offset(0)) {
    records = membership_.records();
  }
  const protocol::LeaderChangeMessage change{0, self, {{self}}, {{self}}};
  records.insert(records.begin(), ControlRecord::of(record::ControlType::leader_change, change));
  return append_batch(build_batch(records, wall_clock_ms()), WhenFull::keep_in_memory);
}

Status LoneVoter::append(std::span<const Bytes> values, WhenFull when_full) {
  return append_batch(build_batch(values, wall_clock_ms()), when_full);
}

Status LoneVoter::append_batch(Buffer batch, WhenFull when_full) {
  const int64_t count = record::Batch(batch.view()).record_count();
  unwritten_.push_back(std::move(batch));
  unwritten_count_ += count;
  Status written = write_unwritten();
  log_->reserve(reserved_bytes);
  if (!written && (when_full == WhenFull::fail || !is_disk_full(written.error()))) {
    unwritten_.pop_back();
    unwritten_count_ -= count;
    return written;
  }
  if (!std::exchange(is_syncing_, true)) {
    sync();
  }
  return {};
}

Status LoneVoter::write_unwritten() {
  for (; !unwritten_.empty(); unwritten_.pop_front()) {
    if (synced_end_ < log_->end_offset()) {
      if (Status synced = log_->sync_active_segment(); !synced) {
        on_commit_(synced.error());
        return synced;
      }
      synced_end_ = log_->end_offset();
    }
    BECK_ASSIGN(const auto place, log_->append(unwritten_.front().bytes(), wall_clock_ms()));
    unwritten_count_ -= place.next_offset - place.base_offset;
    bytes_since_snapshot_ += static_cast<int64_t>(unwritten_.front().size());
  }
  return {};
}

void LoneVoter::sync() {
  auto finish = lifetime_.guard([this](const storage::Flush& flush, const Status& outcome) {
    if (!outcome) {
      on_commit_(outcome.error());
      return;
    }
    log_->finish_flush(flush);
    synced_end_ = std::max(synced_end_, flush.end);
    is_syncing_ = flush.end < log_->end_offset();
    if (is_syncing_) {
      sync();
    }
    on_commit_(is_syncing_ ? flush.end : end_offset());
  });
  threads_.worker.post([&loop = threads_.loop, flush = log_->plan_flush(true), finish]() mutable {
    const Status outcome = flush.run();
    flush.active.reset();
    loop.post([finish, flush, outcome]() mutable { finish(flush, outcome); });
  });
}

bool LoneVoter::wants_snapshot(const SnapshotLimits& limits) const {
  // A segment is finished only once it is synced, since recovery cuts none but the last.
  if (is_taking_snapshot_ || is_syncing_ || !unwritten_.empty() ||
      log_->flushed_offset() < log_->end_offset() ||
      !limits.is_due(snapshot_bytes_, bytes_since_snapshot_,
                     steady_clock_ms() - snapshot_started_ms_)) {
    return false;
  }
  const auto space = file_system_.space(log_->directory());
  return space &&
         space->usable_bytes > snapshot_bytes_ + bytes_since_snapshot_ + 2 * reserved_bytes;
}

void LoneVoter::take_snapshot(Callback<Result<std::vector<Bytes>>()> encode) {
  const storage::EpochOffset snapshot{log_->epochs().latest(), log_->end_offset()};
  // After a failure too, the next attempt waits until as much again has been written.
  bytes_since_snapshot_ = 0;
  snapshot_started_ms_ = steady_clock_ms();
  if (const Status rolled = log_->roll(); !rolled) {
    finish_snapshot(snapshot, rolled.error());
    return;
  }
  log_->reserve(reserved_bytes);
  is_taking_snapshot_ = true;
  auto write = [&file_system = file_system_, path = snapshot_path(log_->directory(), snapshot),
                snapshot, membership = membership_,
                encode = std::move(encode)]() -> Result<int64_t> {
    BECK_ASSIGN(const std::vector<Bytes> values, encode());
    BECK_TRY(
        write_snapshot(file_system, path, snapshot.epoch, membership, values, wall_clock_ms()));
    BECK_ASSIGN(const FileStatus status, file_system.status(path));
    return status.size;
  };
  auto finish = lifetime_.guard(
      [this, snapshot](const Result<int64_t>& size) { finish_snapshot(snapshot, size); });
  threads_.worker.post([&loop = threads_.loop, write = std::move(write), finish] {
    loop.post([finish = finish, size = write()]() mutable { finish(size); });
  });
}

void LoneVoter::finish_snapshot(storage::EpochOffset snapshot, const Result<int64_t>& size) {
  is_taking_snapshot_ = false;
  if (!size) {
    log_warning("cannot snapshot the metadata log: {}", size.error().message);
    return;
  }
  snapshot_bytes_ = *size;
  threads_.worker.post(trim_log(*log_, std::exchange(snapshot_, snapshot).offset));
}

Result<bool> LoneVoter::close() {
  BECK_TRY(unless_disk_full(write_unwritten()));
  BECK_ASSIGN(const storage::Flush flush, log_->plan_close());
  BECK_TRY(flush.run());
  return log_->is_closed();
}

} // namespace beck::quorum
