#include "base/logging.h"
#include "storage/file_names.h"
#include "storage/log.h"

#include <algorithm>
#include <ranges>

// Taking records out of a log: from its start, from its middle and from its end.

namespace beck::storage {

void Log::advance_start(Offset start) {
  start_offset_ = std::max(start_offset_, start);
  has_unstored_epochs_ |= epochs_.truncate_before(start_offset_);
}

Status Log::store_start() {
  if (!has_unstored_epochs_ || start_offset_ <= segments_.front().base_offset()) {
    return {};
  }
  mark_written();
  return unless_disk_full(store_epochs());
}

Result<Removal> Log::expire_segments(Offset high_watermark, int64_t now_ms) {
  Removal removal{&file_system(), directory_};
  size_t count = is_swapping_ ? 0
                              : count_expired(summarise(segments_), *config_, start_offset_,
                                              high_watermark, now_ms);
  if (count == segments_.size()) {
    // A full disk cannot take the files that complete the segment, and soon will not need them.
    Status rolled = roll();
    if (!rolled && is_disk_full(rolled.error())) {
      rolled = start_segment(end_offset());
    }
    if (!rolled && --count == 0) {
      return rolled.error();
    }
  }
  for (const Segment& segment : std::span(segments_).first(count)) {
    segment.retire();
    removal.base_offsets.push_back(segment.base_offset());
  }
  segments_.erase(segments_.begin(), segments_.begin() + static_cast<ptrdiff_t>(count));
  advance_start(segments_.front().base_offset());
  aborted_.replace(Offset(0), segments_.front().base_offset(), {});
  if (count > 0) {
    // So that a restart does not take them for lost. A full disk must not keep them from going.
    mark_written();
    static_cast<void>(store_epochs());
  }
  return removal;
}

std::optional<Compaction> Log::plan_compaction(Offset high_watermark) const {
  if (!config_->compacts || is_swapping_ ||
      first_dirty_offset() >= segments_.back().base_offset()) {
    return std::nullopt;
  }
  const auto aborted = aborted_.since(Offset(0));
  return Compaction{&files_,
                    directory_,
                    config_,
                    segments_,
                    first_dirty_offset(),
                    std::min(stable_offset(high_watermark), flushed_sealed_end_),
                    producers_.snapshot(),
                    {aborted.begin(), aborted.end()}};
}

void Log::begin_swap(const Segment& cleaned, size_t replaced_count,
                     AbortedTransactions::Entries aborted) {
  const auto first = std::ranges::find(segments_, cleaned.base_offset(), &Segment::base_offset);
  BECK_INVARIANT(std::cmp_less(replaced_count, segments_.end() - first));
  const auto end = first + static_cast<ptrdiff_t>(replaced_count);
  std::for_each(first, end, [](const Segment& old) { old.retire(); });
  aborted_.replace(first->base_offset(), end->base_offset(), aborted);
  *first = cleaned;
  segments_.erase(first + 1, end);
  is_swapping_ = true;
}

Result<std::unique_ptr<Log>> Log::truncate(Offset end) && {
  BECK_INVARIANT(end >= start_offset_ && !is_swapping_);
  const auto later = std::ranges::upper_bound(segments_, end, {}, &Segment::base_offset);
  const Segment& last = *(later - 1);
  BECK_ASSIGN(const int64_t position, last.position_of(end));
  BECK_TRY(unless_disk_full(store_epochs()));
  retire();
  // Newest first, so that a crash half way leaves no hole.
  for (auto segment = segments_.end(); segment != later;) {
    BECK_TRY(remove_segment(file_system(), directory_, (--segment)->base_offset()));
  }
  BECK_ASSIGN(const auto file,
              file_system().open(last.log_file()->path(),
                                 position == 0 ? OpenMode::write : OpenMode::update));
  BECK_TRY(file->truncate(position));
  BECK_TRY(file->sync());
  return open(files_, directory_,
              {.recovery_point = std::min(recovery_point(), last.base_offset()),
               .start_offset = start_offset_,
               .first_dirty_offset = std::min(first_dirty_offset_, last.base_offset())},
              config_);
}

Result<std::unique_ptr<Log>> Log::cut_replica(Offset end, std::optional<Cut> cut) && {
  const Offset from = std::max(end, start_offset_);
  // Newest first, so that a crash half way leaves no hole.
  for (const Segment& segment : segments_ | std::views::reverse) {
    if (segment.next_offset() <= from) {
      continue;
    }
    const Offset first = std::max(from, segment.base_offset());
    const Offset last = segment.next_offset() - 1;
    BECK_ASSIGN(const int64_t position, segment.position_of(from));
    if (position == 0) {
      end = std::min(end, segment.base_offset());
      segment.retire();
    }
    if (cut && segment.size() > 0) {
      BECK_ASSIGN(const std::string path,
                  save_cut(file_system(), segment.log_file()->path(), position, first, last, *cut));
      log_warning(
          "cutting the offsets {} to {} from {}, {}; they are kept in {}; see 'beck verify'", first,
          last, directory_, cause_of(*cut), path);
    } else if (position == 0) {
      BECK_TRY(remove_segment(file_system(), directory_, segment.base_offset()));
    }
  }
  const bool cuts_batches = from < end_offset();
  BECK_ASSIGN(auto log, std::move(*this).cut_back_to(end));
  BECK_TRY(cuts_batches ? log->roll() : Status());
  return log;
}

Result<std::unique_ptr<Log>> Log::restart_at(Offset start) && {
  BECK_INVARIANT(!is_swapping_);
  retire();
  for (auto segment = segments_.rbegin(); segment != segments_.rend(); ++segment) {
    BECK_TRY(remove_segment(file_system(), directory_, segment->base_offset()));
  }
  BECK_ASSIGN(const auto entries, file_system().list(directory_));
  for (const DirectoryEntry& entry : entries) {
    if (entry.name.ends_with(snapshot_suffix) || entry.name == leader_epochs_name) {
      BECK_TRY(file_system().remove(directory_ + '/' + entry.name));
    }
  }
  BECK_TRY(file_system().sync_directory(directory_));
  return open(files_, directory_, {.start_offset = start}, config_);
}

} // namespace beck::storage
