#include "storage/transaction_index.h"

#include "storage/file_names.h"

#include <algorithm>

namespace beck::storage {

bool TransactionIndex::note_marker(const record::Batch& marker, const ProducerState& producers) {
  if (const Offset start = producers.transaction_start(marker.producer_id()); start.is_set()) {
    unreplicated_.emplace_back(marker.base_offset(), start);
  }
  const auto entry = producers.aborted_by(marker);
  if (entry) {
    aborted_.add(*entry);
    ++unstored_;
  }
  return entry.has_value();
}

Status TransactionIndex::store(FileSystem& file_system, const std::string& directory,
                               Offset base_offset, Unflushed& unflushed) {
  if (unstored_ == 0) {
    return {};
  }
  const auto entries = aborted_.since(base_offset);
  const auto position =
      static_cast<int64_t>((entries.size() - unstored_) * AbortedTransactionEntry::size);
  const std::string path = offset_file_path(directory, base_offset, transaction_index_suffix);
  BECK_ASSIGN(const auto file,
              file_system.open(path, position == 0 ? OpenMode::replace : OpenMode::update));
  unflushed.add_file(path, position == 0);
  BECK_TRY(file->write_at(position, encode_aborted_transactions(entries.last(unstored_))));
  unstored_ = 0;
  return {};
}

Offset TransactionIndex::last_stable_offset(Offset high_watermark,
                                            const ProducerState& producers) const {
  const Offset open = producers.first_unstable_offset();
  Offset stable = open.is_set() ? std::min(open, high_watermark) : high_watermark;
  for (const auto& [marker, start] : unreplicated_) {
    stable = marker >= high_watermark ? std::min(stable, start) : stable;
  }
  return stable;
}

void TransactionIndex::note_high_watermark(Offset high_watermark) {
  std::erase_if(unreplicated_, [&](const auto& ended) { return ended.first < high_watermark; });
}

} // namespace beck::storage
