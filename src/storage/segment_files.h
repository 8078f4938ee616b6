#pragma once

#include "base/file_system.h"
#include "storage/index_entry.h"

// Removing and replacing the files of whole segments, in an order that a crash can interrupt.
//
// Compaction writes "*.cleaned" files and renames them to "*.swap", the log last. While a
// ".cleaned" file is left, nothing has happened. After that the swap is certain: the old segments
// are removed, and the suffix is taken off.

namespace beck::storage {

/// Removes a segment's log and indexes. The log is gone for good on return, so a run of these
/// leaves no hole.
Status remove_segment(FileSystem& file_system, const std::string& directory, Offset base_offset);

/// Segments that a log has let go of, to be removed outside its lock.
struct Removal {
  FileSystem* file_system = nullptr;
  std::string directory;
  /// Oldest first.
  std::vector<Offset> base_offsets;

  Status run() const;
};

/// Undoes or completes whatever compaction, beck's or Kafka's, left half done.
Status recover_swaps(FileSystem& file_system, const std::string& directory);

/// The entries of a ".txnindex". A missing file has none.
Result<std::vector<AbortedTransactionEntry>> read_aborted_transactions(FileSystem& file_system,
                                                                       const std::string& path);

} // namespace beck::storage
