#pragma once

#include "storage/aborted_transactions.h"
#include "storage/producer_state.h"
#include "storage/unflushed.h"

namespace beck::storage {

/// The transactions that have ended in one log: the aborted ones, which it writes to the active
/// segment's ".txnindex", and those whose markers still hold the last stable offset back. It
/// belongs to its Log. Open transactions are in the ProducerState.
class TransactionIndex {
public:
  const AbortedTransactions& aborted() const { return aborted_; }
  /// For recovery, retention and compaction, which see to the files themselves.
  AbortedTransactions& aborted() { return aborted_; }

  /// For a marker that has been appended, and that `producers` has yet to apply. True if it aborts
  /// a transaction, so that there is something to store().
  bool note_marker(const record::Batch& marker, const ProducerState& producers);
  /// Writes the entries that the index of the active segment, at `base_offset`, lacks.
  Status store(FileSystem& file_system, const std::string& directory, Offset base_offset,
               Unflushed& unflushed);
  /// Says how many of the latest entries that index lacks: none after a roll.
  void set_unstored(size_t count) { unstored_ = count; }

  /// Every transaction that starts before this offset has its marker before `high_watermark`.
  Offset last_stable_offset(Offset high_watermark, const ProducerState& producers) const;
  /// Forgets the markers before that.
  void note_high_watermark(Offset high_watermark);

private:
  AbortedTransactions aborted_;
  size_t unstored_ = 0;
  /// Of transactions whose markers may be above the high watermark: the marker's offset, and
  /// their first.
  std::vector<std::pair<Offset, Offset>> unreplicated_;
};

} // namespace beck::storage
