#include "quorum/lone_voter.h"

#include "base/logging.h"
#include "protocol/topic_name.h"
#include "quorum/quorum_state.h"
#include "quorum/snapshot.h"
#include "storage/partition_metadata.h"

namespace beck::quorum {
namespace {

constexpr int16_t newest_kraft_version = 1;
/// Held for the log, so that on a full disk topics can still be deleted and retention lowered.
constexpr int64_t reserved_bytes = mebibyte;
/// Less than this is read in no time.
constexpr int64_t min_bytes_between_snapshots = mebibyte;

Status check_is_lone(const Membership& membership, NodeId self) {
  if (membership.kraft_version > newest_kraft_version) {
    return failure("kraft.version {} is newer than beck reads", membership.kraft_version);
  }
  if (membership.voters &&
      (membership.voters->voters.size() != 1 || membership.voters->voters[0].voter_id != self)) {
    return failure("its quorum has other controllers, and beck runs as a lone node");
  }
  return {};
}

} // namespace

std::string LoneVoter::log_directory(const std::string& data_directory) {
  return fmt::format("{}/{}-0", data_directory, protocol::metadata_topic);
}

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
                                                   CommitListener on_commit) {
  std::unique_ptr<LoneVoter> voter(
      new LoneVoter(data_directory.file_system(), threads, std::move(on_commit)));
  BECK_TRY(voter->load(data_directory, on_value));
  BECK_TRY(check_is_lone(voter->membership_, self));
  BECK_TRY(data_directory.mark_in_use());
  BECK_TRY(voter->become_leader(self));
  return voter;
}

Status LoneVoter::load(storage::DataDirectory& data_directory, const ValueVisitor& on_value) {
  const std::string directory = log_directory(data_directory.path());
  BECK_TRY(file_system_.make_directory(directory));
  BECK_ASSIGN(const Uuid topic_id, storage::read_topic_id(file_system_, directory));
  if (!topic_id.is_set()) {
    BECK_TRY(storage::write_topic_id(file_system_, directory, storage::metadata_topic_id));
  }
  // Only snapshots trim this log, and they roll it too.
  const auto config = std::make_shared<config::LogConfig>(config::LogConfig::resolve({}, {}));
  config->deletes = false;
  config->segment_ms = INT64_MAX;
  // Every batch was synced before it counted, so only the very end may be cut.
  BECK_ASSIGN(log_,
              storage::Log::open(data_directory.files(), directory,
                                 {data_directory.was_closed_cleanly(), Offset(INT64_MAX)}, config));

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
  Offset expected = snapshot_.offset;
  return storage::replay_batches(
      expected, log_->end_offset(),
      [&](Offset offset, const storage::ReadLimits& limits) -> Result<storage::PlannedRead> {
        return log_->plan_read(offset, limits);
      },
      [&](const record::Batch& batch) -> Status {
        if (batch.base_offset() != expected) {
          return failure("its log has no batch at offset {}", expected);
        }
        expected = batch.next_offset();
        bytes_since_snapshot_ += batch.size();
        return read_batch(batch, membership_, on_value);
      });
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
      log_->flushed_offset() < log_->end_offset() || bytes_since_snapshot_ == 0) {
    return false;
  }
  // A start then reads no more than about twice what the metadata comes to.
  const int64_t due_bytes =
      std::min(limits.max_bytes, std::max(min_bytes_between_snapshots, snapshot_bytes_));
  if (bytes_since_snapshot_ < due_bytes &&
      (limits.max_interval_ms == 0 ||
       steady_clock_ms() - snapshot_started_ms_ < limits.max_interval_ms)) {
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
  const Offset fallback = std::exchange(snapshot_, snapshot).offset;
  log_->advance_start(fallback);
  const auto trim = [removal = log_->expire_segments(fallback, wall_clock_ms()),
                     fallback]() -> Status {
    BECK_TRY(removal);
    BECK_TRY(removal->run());
    return remove_snapshots_before(*removal->file_system, removal->directory, fallback);
  };
  threads_.worker.post([trim] {
    if (const Status trimmed = trim(); !trimmed) {
      log_warning("cannot trim the metadata log: {}", trimmed.error().message);
    }
  });
}

Result<bool> LoneVoter::close() {
  BECK_TRY(unless_disk_full(write_unwritten()));
  BECK_ASSIGN(const storage::Flush flush, log_->plan_close());
  BECK_TRY(flush.run());
  return log_->is_closed();
}

} // namespace beck::quorum
