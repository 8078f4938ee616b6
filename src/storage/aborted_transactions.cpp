#include "storage/aborted_transactions.h"

#include <algorithm>

namespace beck::storage {

void AbortedTransactions::replace(Offset from, Offset end, Entries entries) {
  const auto place = entries_.erase(entries_.end() - std::ssize(since(from)),
                                    entries_.end() - std::ssize(since(end)));
  entries_.insert(place, entries.begin(), entries.end());
}

AbortedTransactions::Entries AbortedTransactions::since(Offset from) const {
  return {std::ranges::lower_bound(entries_, from, {}, &AbortedTransactionEntry::last_offset),
          entries_.end()};
}

AbortedTransactions::Listing AbortedTransactions::list(Offset from, Offset end) const {
  Listing listing{end};
  auto& listed = listing.entries;
  for (const AbortedTransactionEntry& entry : since(from)) {
    // Not before the first marker, or a gap could leave the reader with nothing, for ever.
    if (listed.size() >= max_listed && entry.first_offset > listed.front().last_offset) {
      listing.end = std::min(listing.end, entry.first_offset);
    }
    if (entry.first_offset < listing.end) {
      listed.push_back(entry);
    }
    // Every transaction that starts before this had ended by then.
    if (entry.last_stable_offset >= listing.end) {
      break;
    }
  }
  std::erase_if(listed, [&](const auto& entry) { return entry.first_offset >= listing.end; });
  return listing;
}

Bytes encode_aborted_transactions(AbortedTransactions::Entries entries) {
  Bytes bytes;
  for (const AbortedTransactionEntry& entry : entries) {
    entry.append_to(bytes);
  }
  return bytes;
}

} // namespace beck::storage
