#include "base/clock.h"
#include "base/logging.h"
#include "record/batch_builder.h"
#include "storage/batch_scanner.h"
#include "storage/file_names.h"
#include "storage/log.h"
#include "storage/saved_bytes.h"

#include <algorithm>
#include <map>

namespace beck::storage {

/// Brings a Log up from its directory, in one pass over whatever has to be read.
class LogLoader {
public:
  LogLoader(Log& log, const LogHints& hints)
      : log_(log), file_system_(log.file_system()), hints_(hints) {}

  Status load() {
    BECK_TRY(list_files());
    load_epochs();
    report_missing_start();
    BECK_TRY(load_trusted_segments());
    load_producers();
    for (size_t i = 0; i < segments().size(); ++i) {
      skip_compacted_history(segments()[i].base_offset());
      BECK_TRY(is_valid_[i] ? replay(segments()[i]) : recover(i));
    }
    BECK_TRY(check_is_whole());
    BECK_TRY(reach_start_offset());
    const Offset end = log_.end_offset();
    log_.has_unstored_epochs_ |= log_.epochs_.truncate_after(end);
    log_.advance_start(std::max(hints_.start_offset, log_.segments_.base_offset()));
    BECK_TRY(log_.store_start());
    log_.first_dirty_offset_ =
        hints_.first_dirty_offset <= end ? hints_.first_dirty_offset : Offset(0);
    log_.unflushed_.finish_recovery(hints_.recovery_point, log_.segments_.active());
    report_gaps();
    BECK_TRY(hints_.used_end.is_set() ? skip_lost_offsets() : Status());
    // Last, since until then one may be all that shows how far the log had come.
    return remove_stale_snapshots();
  }

private:
  std::span<Segment> segments() const { return log_.segments_.all(); }

  Segment& add_segment(Offset base_offset) {
    return log_.segments_.add(Segment(log_.files_, log_.directory_, base_offset));
  }

  std::string path_of(Offset offset, std::string_view suffix) const {
    return offset_file_path(log_.directory_, offset, suffix);
  }

  Status list_files() {
    BECK_ASSIGN(auto entries, file_system_.list(log_.directory_));
    if (std::ranges::any_of(entries, [](const DirectoryEntry& entry) {
          return entry.name.ends_with(cleaned_suffix) || entry.name.ends_with(swap_suffix);
        })) {
      BECK_TRY(recover_swaps(file_system_, log_.directory_));
      BECK_ASSIGN(entries, file_system_.list(log_.directory_));
    }
    for (const DirectoryEntry& entry : entries) {
      if (const auto base = offset_in_name(entry.name, log_suffix)) {
        add_segment(*base);
      } else if (const auto offset = offset_in_name(entry.name, snapshot_suffix)) {
        snapshots_.push_back(*offset);
      } else if (const auto indexed = offset_in_name(entry.name, transaction_index_suffix)) {
        stored_aborted_[*indexed] = {};
      }
    }
    for (const DirectoryEntry& entry : entries) {
      if (is_leftover(entry.name)) {
        BECK_TRY(file_system_.remove(log_.directory_ + '/' + entry.name));
      }
    }
    if (segments().empty()) {
      const Offset start = std::max(hints_.start_offset, Offset(0));
      BECK_TRY(add_segment(start).create());
    }
    return {};
  }

  bool has_segment_at(Offset offset) const {
    return std::ranges::binary_search(segments(), offset, {}, &Segment::base_offset);
  }

  bool is_leftover(std::string_view name) const {
    for (const auto suffix : {offset_index_suffix, time_index_suffix, transaction_index_suffix}) {
      if (const auto base = offset_in_name(name, suffix)) {
        return !has_segment_at(*base);
      }
    }
    return name.ends_with(".deleted") || name.ends_with(".tmp");
  }

  /// Records can be deleted before they are synced. Their offsets are not used again.
  Status reach_start_offset() {
    if (hints_.start_offset <= log_.end_offset()) {
      return {};
    }
    // A clean stop syncs everything, so no start that it wrote is past its recovery point.
    if (hints_.was_closed_cleanly && hints_.start_offset > hints_.recovery_point) {
      log_warning("{} ends at offset {}, so {} is wrong to start it at {}; keeping all its records",
                  log_.directory_, log_.end_offset(), start_offsets_name, hints_.start_offset);
      hints_.start_offset = Offset(0);
      return {};
    }
    log_warning("{} ends at offset {}, and by {} all before {} is deleted; it goes on from there",
                log_.directory_, log_.end_offset(), start_offsets_name, hints_.start_offset);
    BECK_TRY(add_segment(hints_.start_offset).create());
    log_.mark_written();
    return {};
  }

  /// A consumer that has read the lost records would pass over new ones that got their offsets.
  Status skip_lost_offsets() {
    const Offset end = log_.end_offset();
    const Offset used_end = std::max(hints_.used_end, snapshots_.empty() ? end : snapshots_.back());
    if (used_end <= end) {
      return {};
    }
    // An empty batch, unlike a gap, takes consumers to the end.
    const int64_t now_ms = wall_clock_ms();
    const Bytes batch =
        record::empty_batch(std::max(end, used_end - INT32_MAX), used_end - 1,
                            std::max(log_.epochs_.latest(), LeaderEpoch(0)),
                            log_.max_timestamp() >= 0 ? log_.max_timestamp() : now_ms);
    BECK_TRY(log_.append_copy(record::Batch(batch), now_ms));
    log_warning("{} has lost the offsets {} to {}, and no other replica has them; new records "
                "begin at offset {}",
                log_.directory_, end, used_end - 1, used_end);
    return log_.flush();
  }

  /// Compaction and repairs leave gaps too, and mark them as compacted.
  void report_gaps() {
    const auto segments = log_.segments_.all();
    for (size_t i = 1; i < segments.size() && !log_.config_->compacts; ++i) {
      const Offset first = std::max(segments[i - 1].next_offset(), log_.first_dirty_offset());
      if (first < segments[i].base_offset()) {
        report_hole({first, segments[i].base_offset()});
      }
    }
  }

  /// Retention moves the first epoch before it removes a segment, and so does Kafka's, whose
  /// checkpoint may then have no row.
  void report_missing_start() {
    const Offset base_offset = log_.segments_.base_offset();
    const Offset start = std::max(hints_.start_offset, log_.epochs_.first().offset);
    if (hints_.knows_start && log_.epochs_.latest().is_set() && start < base_offset &&
        !log_.config_->compacts) {
      report_hole({start, base_offset});
    }
  }

  void report_hole(Hole hole) {
    log_warning("{} lacks the offsets {} to {}, and {}; see 'beck verify'", log_.directory_,
                hole.first, hole.end - 1,
                hints_.used_end.is_set() ? "consumers will pass over them"
                                         : "fetches them if its leader has them");
    log_.hole_ = log_.hole_.value_or(hole);
  }

  Status check_is_whole() const {
    if (!hints_.must_be_whole || snapshots_.empty() || snapshots_.back() <= log_.end_offset()) {
      return {};
    }
    return failure(ErrorCode::corrupt_message,
                   "{} had been synced up to offset {}, and now ends at {}; run 'beck repair {}'",
                   log_.directory_, snapshots_.back(), log_.end_offset(),
                   parent_of(log_.directory_));
  }

  void load_epochs() {
    if (hints_.rebuilds_epochs) {
      needs_all_epochs_ = log_.has_unstored_epochs_ = true;
      return;
    }
    const auto text =
        file_system_.read_file(fmt::format("{}/{}", log_.directory_, leader_epochs_name));
    if (auto epochs = LeaderEpochs::parse(text ? *text : ""); epochs) {
      log_.epochs_ = *std::move(epochs);
    } else {
      log_.has_unstored_epochs_ = true;
      log_.mark_written();
    }
    // A log that was moved here by hand left its start offset behind, so it starts earlier now.
    if (hints_.recovery_point == Offset(0) && hints_.start_offset == Offset(0) &&
        !log_.epochs_.epoch_at(log_.segments_.base_offset()).is_set()) {
      log_.epochs_ = {};
    }
    needs_all_epochs_ = !log_.epochs_.latest().is_set();
  }

  Status load_trusted_segments() {
    const auto segments = log_.segments_.all();
    for (size_t i = 0; i < segments.size(); ++i) {
      const bool is_synced =
          hints_.was_closed_cleanly ||
          (i + 1 < segments.size() && segments[i + 1].base_offset() <= hints_.recovery_point);
      bool is_sound = false;
      if (is_synced) {
        BECK_ASSIGN(is_sound, segments[i].load());
      }
      if (is_sound && stored_aborted_.contains(segments[i].base_offset())) {
        BECK_ASSIGN(is_sound, load_aborted(segments[i]));
      }
      is_valid_.push_back(is_sound);
    }
    return {};
  }

  /// False if the index cannot be that of this segment.
  Result<bool> load_aborted(const Segment& segment) {
    const std::string path = path_of(segment.base_offset(), transaction_index_suffix);
    auto& entries = stored_aborted_[segment.base_offset()];
    BECK_ASSIGN(entries, read_aborted_transactions(file_system_, path));
    BECK_ASSIGN(const FileStatus status, file_system_.status(path));
    Offset next = segment.base_offset();
    for (const AbortedTransactionEntry& entry : entries) {
      if (entry.last_offset < std::exchange(next, entry.last_offset + 1)) {
        return false;
      }
    }
    return next <= segment.next_offset() && status.size % AbortedTransactionEntry::size == 0;
  }

  /// From the latest snapshot that no recovery can overtake.
  void load_producers() {
    const auto first_invalid = std::ranges::find(is_valid_, false) - is_valid_.begin();
    const Offset limit = first_invalid < std::ssize(is_valid_)
                             ? segments()[first_invalid].base_offset()
                             : log_.end_offset();
    for (auto offset = snapshots_.rbegin(); offset != snapshots_.rend(); ++offset) {
      if (*offset <= limit && adopt_snapshot(*offset)) {
        return;
      }
    }
  }

  bool adopt_snapshot(Offset offset) {
    const auto bytes = file_system_.read_file(path_of(offset, snapshot_suffix));
    const auto entries = decode_producer_snapshot(bytes ? *bytes : "");
    if (entries) {
      log_.producers_ = ProducerState(*entries);
      log_.snapshot_offset_ = offset;
    } else {
      log_warning("{} is damaged; rebuilding the state of producers from the log",
                  path_of(offset, snapshot_suffix));
      damaged_snapshots_.push_back(offset);
    }
    return static_cast<bool>(entries);
  }

  /// An old snapshot may show a transaction as open whose marker compaction has since removed, so
  /// where it has been a later snapshot knows better than the batches in between.
  void skip_compacted_history(Offset base_offset) {
    const bool is_synced = hints_.was_closed_cleanly || base_offset <= hints_.recovery_point;
    const bool may_lack_markers =
        log_.config_->compacts || log_.snapshot_offset_ < hints_.first_dirty_offset;
    if (base_offset > log_.snapshot_offset_ && is_synced && may_lack_markers &&
        log_.producers_.first_unstable_offset().is_set() &&
        std::ranges::binary_search(snapshots_, base_offset) &&
        std::ranges::count(damaged_snapshots_, base_offset) == 0) {
      adopt_snapshot(base_offset);
    }
  }

  void observe(const record::Batch& batch) {
    if (log_.epochs_.begin(batch.leader_epoch(), batch.base_offset())) {
      log_.has_unstored_epochs_ = true;
      log_.mark_written();
    }
    if (batch.base_offset() >= log_.snapshot_offset_) {
      log_.producers_.apply(batch);
      log_.mark_written();
    }
  }

  Status replay(const Segment& segment) {
    for (const AbortedTransactionEntry& entry : stored_aborted_[segment.base_offset()]) {
      log_.transactions_.aborted().add(entry);
    }
    return segment.visit_headers(needs_all_epochs_ ? Offset(0) : log_.snapshot_offset_,
                                 [this](const record::Batch& batch) { observe(batch); });
  }

  Status recover(size_t index) {
    Segment& segment = segments()[index];
    const auto on_batch = [&](const record::Batch& batch) {
      if (const auto entry = log_.producers_.aborted_by(batch)) {
        log_.transactions_.aborted().add(*entry);
      }
      observe(batch);
    };
    BECK_ASSIGN(const int64_t bad_bytes,
                segment.rebuild(log_.config_->index_interval_bytes, on_batch));
    // A segment can also lose its end to a power cut exactly between two batches. Compaction
    // leaves the same gap, so only damage that shows ends the log.
    if (bad_bytes > 0) {
      BECK_TRY(check_is_torn_tail(segment, bad_bytes, index + 1 == segments().size()));
      BECK_TRY(cut_after(index));
    }
    BECK_TRY(store_aborted_transactions(segment));
    const bool is_last = index + 1 == segments().size();
    if (bad_bytes > 0 || segment.size() > 0 || !is_last) {
      // On a full disk the indexes serve from memory, and are rebuilt again at the next start.
      BECK_TRY(unless_disk_full(log_.segments_.has_torn_tail() ? Status() : segment.seal()));
      log_.unflushed_.add_recovered(segment, is_last);
      log_.mark_written();
    }
    return {};
  }

  Status store_aborted_transactions(const Segment& segment) {
    const auto rebuilt = log_.transactions_.aborted().since(segment.base_offset());
    const Bytes entries = encode_aborted_transactions(rebuilt);
    const std::string path = path_of(segment.base_offset(), transaction_index_suffix);
    const auto stored = file_system_.read_file(path);
    if (!stored && !is_missing_file(stored.error())) {
      return stored.error();
    }
    log_.unflushed_.add_file(path, false);
    Status written = entries == (stored ? *stored : "")
                         ? Status()
                         : log_.unflushed_.write_file(file_system_, path, entries);
    if (!written && &segment == &log_.segments_.active()) {
      log_.transactions_.set_unstored(rebuilt.size());
      return unless_disk_full(written);
    }
    return written;
  }

  /// Unsynced data may be lost in any pattern. Synced data that good batches follow is no tail.
  Status check_is_torn_tail(const Segment& segment, int64_t bad_bytes, bool is_last) {
    if (!hints_.was_closed_cleanly && segment.next_offset() >= hints_.recovery_point) {
      return {};
    }
    const std::string path = segment.log_file()->path();
    BECK_ASSIGN(const auto file, file_system_.open(path, OpenMode::read));
    BECK_ASSIGN(const auto intact,
                find_intact_batch(*file, segment.size() + 1, segment.size() + bad_bytes));
    if (is_last && !intact) {
      return {};
    }
    // Without its index the segment is examined again at the next start.
    BECK_TRY(file_system_.remove(path_of(segment.base_offset(), offset_index_suffix)));
    return damage_in(path, segment.size())
        .within(fmt::format("offset {} cannot be read, and nothing was cut as synced data follows",
                            segment.next_offset()));
  }

  /// Later segments go first, so that a crash half way leaves no hole.
  Status cut_after(size_t index) {
    LogSegments& segments = log_.segments_;
    for (; segments.all().size() > index + 1; segments.drop_active()) {
      const Offset base = segments.active().base_offset();
      const std::string path = path_of(base, log_suffix);
      BECK_ASSIGN(const std::string new_path, save_whole(file_system_, path));
      log_warning("{} follows an incomplete write, and is now {}", path, new_path);
      BECK_TRY(remove_segment(file_system_, log_.directory_, base));
    }
    segments.mark_torn_tail();
    const Status saved = segments.cut_torn_tail(file_system_);
    if (!saved && is_disk_full(saved.error())) {
      log_warning("{} ends in an incomplete write, and takes no more until the disk has room to "
                  "keep that aside",
                  segments.active().log_file()->path());
    }
    return unless_disk_full(saved);
  }

  /// Each segment keeps the snapshot taken at its start, and the log the one that it loaded.
  Status remove_stale_snapshots() {
    bool removed_future = false;
    for (const Offset offset : snapshots_) {
      const bool is_needed = offset == log_.snapshot_offset_ || has_segment_at(offset);
      if (!is_needed || std::ranges::count(damaged_snapshots_, offset) > 0) {
        BECK_TRY(file_system_.remove(path_of(offset, snapshot_suffix)));
        removed_future |= offset > log_.end_offset();
      }
    }
    // One from beyond the end must not come back once other batches have those offsets.
    return removed_future ? file_system_.sync_directory(log_.directory_) : Status();
  }

  Log& log_;
  FileSystem& file_system_;
  LogHints hints_;
  std::vector<Offset> snapshots_;
  std::vector<Offset> damaged_snapshots_;
  /// By the base offset of the segment.
  std::map<Offset, std::vector<AbortedTransactionEntry>> stored_aborted_;
  /// For each segment, whether it was loaded without recovery.
  std::vector<bool> is_valid_;
  bool needs_all_epochs_ = false;
};

Result<std::unique_ptr<Log>> Log::open(FileCache& files, std::string directory,
                                       const LogHints& hints, Config config) {
  std::unique_ptr<Log> log(new Log(files, std::move(directory), std::move(config)));
  BECK_TRY(LogLoader(*log, hints).load());
  return log;
}

} // namespace beck::storage
