#pragma once

#include "base/file_system.h"
#include "base/ids.h"

// Nothing is cut from a log without being kept, in a new "*.beck-saved" file at the top of the data
// directory. The functions take a file in a log's directory, and return the new, durable path.

namespace beck::storage {

/// Why a follower keeps batches that it cuts.
enum class TruncationReason : uint8_t {
  /// Its leader lacks them.
  committed,
  /// They may have been committed: the follower has restarted since, and forgotten.
  unconfirmed,
  /// They may have been: its leader was elected uncleanly, and may lack any record.
  unclean,
  /// They follow a missing segment, and it fetches them again together with that.
  refetched,
};

/// For a sentence: "as its leader lacks them, although they were committed".
std::string_view cause_of(TruncationReason cut);

/// The name of a file of such batches: "orders-2.700-999.committed.beck-saved".
struct SavedBatchesName {
  std::string partition;
  Offset first;
  Offset last;
  TruncationReason cut = TruncationReason::committed;

  /// Nothing for any other name.
  static std::optional<SavedBatchesName> parse(std::string_view name);
};

/// Copies the file from `position` on.
Result<std::string> save_tail(FileSystem& file_system, const std::string& segment_path,
                              int64_t position);

/// Moves the whole file, which takes no space.
Result<std::string> save_whole(FileSystem& file_system, const std::string& path);

/// One of those two, by `position`, for the batches with these offsets.
Result<std::string> save_cut(FileSystem& file_system, const std::string& segment_path,
                             int64_t position, Offset first, Offset last, TruncationReason cut);

} // namespace beck::storage
