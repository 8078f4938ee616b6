#include "quorum/lone_voter.h"

#include "base/clock.h"
#include "protocol/topic_name.h"
#include "quorum/quorum_state.h"
#include "quorum/snapshot.h"
#include "storage/partition_metadata.h"

namespace beck::quorum {
namespace {

constexpr Uuid metadata_topic_id{0, 1};
constexpr int16_t newest_kraft_version = 1;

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
  std::unique_ptr<LoneVoter> voter(new LoneVoter(threads, std::move(on_commit)));
  BECK_TRY(voter->load(data_directory, on_value));
  BECK_TRY(check_is_lone(voter->membership_, self));
  BECK_TRY(data_directory.mark_in_use());
  BECK_TRY(voter->become_leader(data_directory.file_system(), self));
  return voter;
}

Status LoneVoter::load(storage::DataDirectory& data_directory, const ValueVisitor& on_value) {
  FileSystem& file_system = data_directory.file_system();
  const std::string directory = log_directory(data_directory.path());
  BECK_TRY(file_system.make_directory(directory));
  BECK_ASSIGN(const Uuid topic_id, storage::read_topic_id(file_system, directory));
  if (!topic_id.is_set()) {
    BECK_TRY(storage::write_topic_id(file_system, directory, metadata_topic_id));
  }
  // Every batch was synced before it counted, so only the very end may be cut.
  BECK_ASSIGN(log_, storage::Log::open(
                        data_directory.files(), directory,
                        {data_directory.was_closed_cleanly(), Offset(INT64_MAX)},
                        std::make_shared<config::LogConfig>(config::LogConfig::resolve({}, {}))));

  BECK_ASSIGN(const auto snapshot, find_latest_snapshot(file_system, directory));
  const Offset start = snapshot ? snapshot->offset : Offset(0);
  if (start < log_->start_offset() || start > log_->end_offset()) {
    return failure("its log holds the offsets from {} to {}, and no snapshot leads into those",
                   log_->start_offset(), log_->end_offset());
  }
  if (snapshot) {
    snapshot_epoch_ = snapshot->epoch;
    BECK_TRY(read_snapshot(file_system, snapshot_path(directory, *snapshot), membership_,
                           [&](Offset, ByteView value) { return on_value(start - 1, value); }));
  }
  Offset expected = start;
  return storage::replay_batches(
      start, log_->end_offset(),
      [&](Offset offset, const storage::ReadLimits& limits) -> Result<storage::PlannedRead> {
        return log_->plan_read(offset, limits);
      },
      [&](const record::Batch& batch) -> Status {
        if (batch.base_offset() != expected) {
          return failure("its log has no batch at offset {}", expected);
        }
        expected = batch.next_offset();
        return read_batch(batch, membership_, on_value);
      });
}

Status LoneVoter::become_leader(FileSystem& file_system, NodeId self) {
  BECK_ASSIGN(const LeaderEpoch stored, read_quorum_epoch(file_system, log_->directory()));
  const LeaderEpoch epoch = std::max({stored, snapshot_epoch_, log_->epochs().latest()}).next();
  BECK_TRY(write_lone_leader_state(file_system, log_->directory(), self, epoch, kraft_version()));
  log_->begin_epoch(epoch);

  // The first leader copies the voters from the formatter's snapshot into the log.
  std::vector<ControlRecord> records;
  if (end_offset() == Offset(0)) {
    records = membership_.records();
  }
  const protocol::LeaderChangeMessage change{0, self, {{self}}, {{self}}};
  records.insert(records.begin(), ControlRecord::of(record::ControlType::leader_change, change));
  return append_batch(build_batch(records, wall_clock_ms()));
}

Status LoneVoter::append(std::span<const Bytes> values) {
  return append_batch(build_batch(values, wall_clock_ms()));
}

Status LoneVoter::append_batch(Buffer batch) {
  BECK_TRY(log_->append(batch.bytes(), wall_clock_ms()));
  if (!std::exchange(is_syncing_, true)) {
    // Whatever else is appended in this turn of the loop shares the sync.
    threads_.loop.post(lifetime_.guard([this] { sync(); }));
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
    is_syncing_ = flush.end < end_offset();
    if (is_syncing_) {
      sync();
    }
    on_commit_(flush.end);
  });
  threads_.worker.post([&loop = threads_.loop, flush = log_->plan_flush(true), finish]() mutable {
    const Status outcome = flush.run();
    flush.active.reset();
    loop.post([finish, flush, outcome]() mutable { finish(flush, outcome); });
  });
}

Status LoneVoter::close() {
  BECK_ASSIGN(const storage::Flush flush, log_->plan_close());
  return flush.run();
}

} // namespace beck::quorum
