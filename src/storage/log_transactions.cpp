#include "storage/file_names.h"
#include "storage/log.h"

// Ending transactions in a log, and how far its records are decided.

namespace beck::storage {

Result<Appended> Log::append(const record::TransactionMarker& marker, int64_t now_ms) {
  BECK_TRY(producers_.check(marker));
  return append_unsequenced(marker.to_batch(now_ms).bytes(), now_ms);
}

void Log::note_marker(const record::Batch& marker) {
  if (const Offset start = producers_.transaction_start(marker.producer_id()); start.is_set()) {
    lately_ended_.emplace_back(marker.base_offset(), start);
  }
  if (const auto entry = producers_.aborted_by(marker)) {
    aborted_.add(*entry);
    ++unstored_aborted_;
    // Until the segment is finished recovery rebuilds the index, so a full disk may put this off.
    static_cast<void>(store_aborted());
  }
}

Status Log::store_aborted() {
  if (unstored_aborted_ == 0) {
    return {};
  }
  const Offset base_offset = segments_.back().base_offset();
  const auto entries = aborted_.since(base_offset);
  const auto position =
      static_cast<int64_t>((entries.size() - unstored_aborted_) * AbortedTransactionEntry::size);
  const std::string path = offset_file_path(directory_, base_offset, transaction_index_suffix);
  BECK_ASSIGN(const auto file,
              file_system().open(path, position == 0 ? OpenMode::replace : OpenMode::update));
  unsynced_files_.insert(path);
  has_unsynced_names_ |= position == 0;
  BECK_TRY(file->write_at(position, encode_aborted_transactions(entries.last(unstored_aborted_))));
  unstored_aborted_ = 0;
  return {};
}

Offset Log::stable_offset(Offset high_watermark) const {
  const Offset open = producers_.first_unstable_offset();
  Offset stable = open.is_set() ? std::min(open, high_watermark) : high_watermark;
  for (const auto& [marker, start] : lately_ended_) {
    stable = marker >= high_watermark ? std::min(stable, start) : stable;
  }
  // Retention may have taken a transaction's first records.
  return std::min(std::max(stable, start_offset_), high_watermark);
}

void Log::note_high_watermark(Offset high_watermark) {
  std::erase_if(lately_ended_, [&](const auto& ended) { return ended.first < high_watermark; });
}

} // namespace beck::storage
