#pragma once

#include "storage/index_entry.h"

#include <span>
#include <vector>

namespace beck::storage {

/// The entries of all of a log's ".txnindex" files, in the order of their markers. They are in
/// memory, so that a read can be planned without the disk.
class AbortedTransactions {
public:
  using Entries = std::span<const AbortedTransactionEntry>;

  /// One read is cut short, where it can be, to list no more than this many.
  static constexpr size_t max_listed = 256;

  struct Listing {
    /// A read that ends here needs no other entries.
    Offset end;
    /// In the order of their markers, and so in order for each producer.
    std::vector<AbortedTransactionEntry> entries;
  };

  /// Its marker is after all the others.
  void add(const AbortedTransactionEntry& entry) { entries_.push_back(entry); }
  /// Puts `entries` in the place of those whose markers are in [from, end).
  void replace(Offset from, Offset end, Entries entries);

  /// Those whose markers are at `from` or later. The view lasts until the next change.
  Entries since(Offset from) const;
  /// What a reader of [from, end) must know to skip aborted records.
  Listing list(Offset from, Offset end) const;

private:
  std::vector<AbortedTransactionEntry> entries_;
};

/// As a ".txnindex" holds them.
Bytes encode_aborted_transactions(AbortedTransactions::Entries entries);

} // namespace beck::storage
