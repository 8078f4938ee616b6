#include "storage/cleaned_segment.h"

#include "storage/file_names.h"
#include "storage/segment_files.h"

namespace beck::storage {

CleanedSegment::CleanedSegment(const Compaction& compaction, const Segment& first)
    : compaction_(compaction), sources_{&first} {}

CleanedSegment::~CleanedSegment() {
  if (output_ && !is_certain_) {
    output_->retire();
    // What this cannot remove, the next pass or the next start does.
    static_cast<void>(recover_swaps(file_system(), compaction_.directory));
  }
}

std::string CleanedSegment::path_of(std::string_view suffix, std::string_view stage) const {
  return offset_file_path(compaction_.directory, sources_[0]->base_offset(), suffix) += stage;
}

bool CleanedSegment::has_room_for(const Segment& next) const {
  const Segment& so_far = output_ ? *output_ : *sources_[0];
  const config::LogConfig& config = *compaction_.config;
  return so_far.size() + next.size() <= config.segment_bytes &&
         so_far.index_bytes() + next.index_bytes() <= config.segment_index_bytes &&
         (next.size() == 0 || next.next_offset() - so_far.base_offset() <= INT32_MAX);
}

Status CleanedSegment::take_on(const Segment& next) {
  sources_.push_back(&next);
  return start(next.base_offset());
}

Status CleanedSegment::start(Offset end) {
  if (output_) {
    return {};
  }
  const Segment& first = *sources_[0];
  BECK_TRY(
      output_
          .emplace(*compaction_.files, compaction_.directory, first.base_offset(), cleaned_suffix)
          .create());
  return first.visit_batches(first.base_offset(), end,
                             [this](const record::Batch& batch) { return append(batch); });
}

Status CleanedSegment::add(const record::Batch& original,
                           const std::optional<record::Batch>& thinned) {
  const bool is_unchanged = thinned && thinned->bytes().data() == original.bytes().data();
  if (is_unchanged && !output_) {
    return {};
  }
  BECK_TRY(start(original.base_offset()));
  return thinned ? append(*thinned) : Status();
}

Status CleanedSegment::append(const record::Batch& batch) {
  // Compressing less again can give more.
  if (output_->size() + batch.size() > INT32_MAX) {
    return failure("{} would grow past 2 GiB", path_of(log_suffix, ""));
  }
  return output_->append(batch, compaction_.config->index_interval_bytes);
}

Status CleanedSegment::sync() {
  BECK_TRY(output_->seal());
  // An old index of transactions must be replaced, if only by an empty one.
  if (!aborted_.empty() || file_system().exists(path_of(transaction_index_suffix, ""))) {
    transaction_index_.emplace(*compaction_.files,
                               path_of(transaction_index_suffix, cleaned_suffix));
    BECK_ASSIGN(const auto file, file_system().open(transaction_index_->path(), OpenMode::replace));
    BECK_TRY(file->write_at(0, encode_aborted_transactions(aborted_)));
    BECK_TRY(file->sync());
  }
  for (const CachedFile* file : output_->files()) {
    BECK_TRY(file_system().sync_file(file->path()));
  }
  return file_system().sync_directory(compaction_.directory);
}

Status CleanedSegment::swap_in(CompactionHost& host) {
  if (!output_) {
    return {};
  }
  BECK_TRY(sync());
  const auto [log, offsets, times] = output_->files();
  std::vector<std::pair<CachedFile*, std::string_view>> indexes = {{offsets, offset_index_suffix},
                                                                   {times, time_index_suffix}};
  if (transaction_index_) {
    indexes.emplace_back(&*transaction_index_, transaction_index_suffix);
  }
  const auto sync_names = [&] {
    return wait_out_descriptors(
        [&] { return file_system().sync_directory(compaction_.directory); });
  };

  for (const auto& [file, suffix] : indexes) {
    BECK_TRY(file->rename(path_of(suffix, swap_suffix)));
  }
  BECK_TRY(log->rename(path_of(log_suffix, swap_suffix)));
  is_certain_ = true;
  host.begin_swap(*output_, sources_.size(), aborted_);
  BECK_TRY(sync_names());

  for (const Segment* source : sources_) {
    const Offset base = source->base_offset();
    BECK_TRY(remove_segment(file_system(), compaction_.directory, base));
    if (source != sources_[0]) {
      BECK_TRY(
          file_system().remove(offset_file_path(compaction_.directory, base, snapshot_suffix)));
    }
  }
  BECK_TRY(sync_names());

  // Kafka's recovery expects the log to lose its suffix first.
  BECK_TRY(log->rename(path_of(log_suffix, "")));
  for (const auto& [file, suffix] : indexes) {
    BECK_TRY(file->rename(path_of(suffix, "")));
  }
  BECK_TRY(sync_names());
  host.end_swap();
  return {};
}

} // namespace beck::storage
