#include "quorum/metadata_log.h"

#include "base/logging.h"
#include "base/text.h"
#include "quorum/snapshot.h"
#include "storage/file_names.h"
#include "storage/partition_metadata.h"

#include <algorithm>

namespace beck::quorum {
namespace {

/// Up to so many copied batches are synced one by one, which is cheaper than a note.
constexpr size_t max_singly_synced = 4;

} // namespace

std::string MetadataLog::path() const {
  return log_directory(directory_.path());
}

/// While this file exists, the batches from the offset in it may be torn in any pattern.
std::string MetadataLog::unsynced_note_path() const {
  return fmt::format("{}.unsynced{}", path(), storage::saved_suffix);
}

Status MetadataLog::open(NodeId self) {
  snapshot_started_ms_ = world_.steady_ms();
  Status loaded = load(self);
  if (loaded || copy_kind_ != CopyKind::cache || loaded.error().is_from_system_call()) {
    return loaded;
  }
  log_warning("fetching the metadata log afresh, as the copy in {} cannot be used: {}",
              directory_.path(), loaded.error().message);
  return forget_all();
}

Status MetadataLog::load(NodeId self) {
  BECK_TRY(open_files());
  BECK_TRY(finish_installing(self));
  BECK_ASSIGN(const auto snapshot,
              choose_snapshot(file_system(), path(), start(), log_->end_offset()));
  BECK_TRY(snapshot ? load_snapshot(*snapshot) : Status());
  return visit(committed_, log_->end_offset(),
               [this](const record::Batch& batch) { return note_configuration(batch); });
}

Status MetadataLog::open_files() {
  BECK_TRY(file_system().make_directory(path()));
  BECK_ASSIGN(const Uuid topic_id, storage::read_topic_id(file_system(), path()));
  if (!topic_id.is_set()) {
    BECK_TRY(storage::write_topic_id(file_system(), path(), storage::metadata_topic_id));
  }
  storage::LogHints hints{.rebuilds_epochs = true,
                          .must_be_whole = copy_kind_ == CopyKind::only_copy};
  const auto note = file_system().read_file(unsynced_note_path());
  if (copy_kind_ != CopyKind::cache) {
    // Any other controller writes here before its broker has marked the directory as in use.
    hints.was_closed_cleanly =
        copy_kind_ == CopyKind::only_copy && directory_.was_closed_cleanly() && !note;
    hints.recovery_point = Offset(parse_number<int64_t>(note ? *note : "").value_or(INT64_MAX));
  }
  // Only snapshots trim this log, and they roll it too.
  const auto config = std::make_shared<config::LogConfig>(config::LogConfig::resolve({}, {}));
  config->deletes = false;
  config->segment_ms = INT64_MAX;
  BECK_ASSIGN(log_, storage::Log::open(directory_.files(), path(), hints, config));
  if (copy_kind_ == CopyKind::cache || hints.was_closed_cleanly) {
    return {};
  }
  // What a killed process left in the page cache is about to be vouched for.
  BECK_TRY(log_->flush());
  BECK_TRY(file_system().sync_directory(path()));
  BECK_TRY(note ? file_system().remove(unsynced_note_path()) : Status());
  return file_system().sync_directory(directory_.path());
}

Status MetadataLog::forget_all() {
  log_.reset();
  state_machine_.reset();
  history_ = {ConfigurationEntry()};
  snapshot_ = {LeaderEpoch(0), Offset(0)};
  committed_ = Offset(0);
  BECK_TRY(file_system().remove_tree(path()));
  return open_files();
}

storage::EpochOffset MetadataLog::end() const {
  return {std::max(log_->epochs().latest(), snapshot_.epoch),
          unwritten_.empty() ? log_->end_offset()
                             : record::Batch(unwritten_.back().view()).next_offset()};
}

const Voters* MetadataLog::former_voters() const {
  const auto former =
      std::find_if(history_.rbegin(), history_.rend(), [&](const ConfigurationEntry& entry) {
        return entry.voters_end != voters_end();
      });
  if (former == history_.rend()) {
    return nullptr;
  }
  const std::optional<Voters>& voters = former->configuration.voters;
  return voters ? &*voters : nullptr;
}

Status MetadataLog::visit(Offset start, Offset end,
                          const Callback<Status(const record::Batch&)>& on_batch) const {
  Offset expected = start;
  const auto hole = [&] {
    return failure(ErrorCode::corrupt_message, "its log has no batch at offset {}", expected);
  };
  const auto follow_on = [&](const record::Batch& batch) -> Status {
    if (batch.base_offset() != expected) {
      return hole();
    }
    expected = batch.next_offset();
    return on_batch(batch);
  };
  BECK_TRY(storage::replay_batches(
      start, std::min(end, log_->end_offset()),
      [&](Offset offset, const storage::ReadLimits& limits) -> Result<storage::PlannedRead> {
        return log_->plan_read(offset, limits);
      },
      follow_on));
  // An empty segment can outlast the end of the one before it.
  if (expected < std::min(end, log_->end_offset())) {
    return hole();
  }
  for (const Buffer& buffer : unwritten_) {
    const record::Batch batch(buffer.view());
    BECK_TRY(batch.base_offset() >= start && batch.base_offset() < end ? follow_on(batch)
                                                                       : Status());
  }
  return {};
}

Status MetadataLog::note_configuration(const record::Batch& batch) {
  if (!batch.is_control()) {
    return {};
  }
  ConfigurationEntry entry{batch.next_offset(), batch.next_offset(), configuration()};
  entry.configuration.voters.reset();
  BECK_TRY(read_batch(batch, entry.configuration, {}));
  if (!entry.configuration.voters) {
    entry.configuration.voters = configuration().voters;
    entry.voters_end = voters_end();
  }
  history_.push_back(std::move(entry));
  return {};
}

Status MetadataLog::append(Buffer batch, WhenFull when_full) {
  record::set_offset_and_epoch(batch.bytes(), end().offset, end().epoch);
  Status written = write_unwritten();
  if (written) {
    const auto place = log_->append(batch.bytes(), world_.wall_ms());
    written = place ? Status() : place.error();
  }
  log_->reserve(reserved_bytes());
  BECK_TRY(when_full == WhenFull::fail ? written : unless_disk_full(written));
  BECK_TRY(note_configuration(record::Batch(batch.view())));
  if (!written) {
    unwritten_.push_back(std::move(batch));
  }
  return {};
}

Status MetadataLog::write_unwritten() {
  while (!unwritten_.empty()) {
    BECK_TRY(log_->append(unwritten_.front().bytes(), world_.wall_ms()));
    unwritten_.pop_front();
    BECK_TRY(sync());
  }
  return {};
}

Status MetadataLog::sync() {
  return copy_kind_ == CopyKind::cache ? Status() : log_->flush();
}

Status MetadataLog::append_copies(ByteView batches, LeaderEpoch leader_epoch) {
  BECK_ASSIGN(const auto intact, storage::copied_batches(batches, leader_epoch));
  const bool needs_note = copy_kind_ != CopyKind::cache && intact.size() > max_singly_synced;
  if (needs_note) {
    BECK_TRY(wait_out_descriptors([&] {
      return file_system().replace_file(unsynced_note_path(), std::to_string(end().offset.value),
                                        Durability::synced);
    }));
  }
  for (const record::Batch& batch : intact) {
    if (batch.base_offset() != end().offset || batch.leader_epoch() < end().epoch) {
      break;
    }
    BECK_TRY(wait_out_descriptors([&] { return log_->append_copy(batch, world_.wall_ms()); }));
    BECK_TRY(note_configuration(batch));
    BECK_TRY(needs_note ? Status() : sync());
  }
  if (!intact.empty()) {
    log_->reserve(reserved_bytes());
  }
  if (!needs_note) {
    return {};
  }
  BECK_TRY(sync());
  BECK_TRY(file_system().remove(unsynced_note_path()));
  return wait_out_descriptors([&] { return file_system().sync_directory(directory_.path()); });
}

Status MetadataLog::truncate(storage::EpochOffset divergence) {
  const Offset end = log_->common_end(divergence);
  if (end < committed_) {
    return failure("the leader's log ends at offset {}, and this node has seen {} committed; if "
                   "the controllers have been restored from a backup, {}",
                   end, committed_, advice_to_start_afresh);
  }
  BECK_ASSIGN(log_, std::move(*log_).truncate(end));
  log_->drop_empty_epochs();
  while (history_.back().since > log_->end_offset()) {
    history_.pop_back();
  }
  return sync();
}

Status MetadataLog::commit(Offset high_watermark) {
  const Offset until = std::min(high_watermark, end().offset);
  if (until <= committed_) {
    return {};
  }
  const ValueVisitor apply = [this](Offset offset, ByteView value) {
    return state_machine_.apply(offset, value);
  };
  BECK_TRY(wait_out_descriptors([&] {
    return visit(committed_, until, [&](const record::Batch& batch) -> Status {
      VoterConfiguration unused;
      BECK_TRY(batch.is_control() ? Status() : read_batch(batch, unused, apply));
      bytes_since_snapshot_ += batch.size();
      committed_ = batch.next_offset();
      return {};
    });
  }));
  while (history_.size() > 1 && history_[1].since <= committed_) {
    history_.pop_front();
  }
  BECK_TRY(state_machine_.publish(committed_));
  return snapshot_if_due();
}

MetadataLog::FetchValidation MetadataLog::validate_fetch(storage::EpochOffset end) const {
  if (end.offset == Offset(0)) {
    return {.snapshot = snapshot_.offset > Offset(0) ? std::optional(snapshot_) : std::nullopt};
  }
  // The log cannot tell of an epoch before its first, though a snapshot that it starts from can.
  const bool is_before_log = end.epoch < log_->epochs().epoch_at(start());
  const bool starts_from_snapshot = start() == snapshot_.offset;
  if (end.offset < start() ||
      (is_before_log && (!starts_from_snapshot || end.epoch < snapshot_.epoch))) {
    return {.snapshot = snapshot_};
  }
  const storage::EpochOffset own =
      is_before_log ? snapshot_ : log_->epochs().end_of(end.epoch, log_->end_offset());
  const bool is_part = own.epoch == end.epoch && own.offset >= end.offset;
  return {.divergence = is_part ? std::nullopt : std::optional(own)};
}

Result<Bytes> MetadataLog::read(Offset offset, int64_t max_bytes) const {
  BECK_ASSIGN(const storage::Slice slice,
              log_->plan_read(offset, {log_->end_offset(), max_bytes}).run(Wait::for_disk));
  return slice.range.length > 0 ? slice.range.read() : Bytes();
}

Result<bool> MetadataLog::close() {
  BECK_TRY(unless_disk_full(write_unwritten()));
  BECK_ASSIGN(const storage::Flush flush, log_->plan_close());
  BECK_TRY(flush.run());
  return log_->is_closed();
}

} // namespace beck::quorum
