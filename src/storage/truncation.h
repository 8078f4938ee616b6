#pragma once

#include "storage/saved_bytes.h"
#include "storage/segment.h"

// Cutting the end off a log's files. Each function waits for the disk, and goes from the newest
// segment to the oldest, so that a crash half way leaves no hole. The log is opened anew
// afterwards.

namespace beck::storage {

/// Removes all of the retired `segments` but the first, and cuts that at `position`, durably.
Status truncate_files(FileSystem& file_system, const std::string& directory,
                      std::span<const Segment> segments, int64_t position);

/// Removes the retired `segments`, the producer snapshots and the leader epochs, durably.
Status remove_log_files(FileSystem& file_system, const std::string& directory,
                        std::span<const Segment> segments);

/// Comes before a replica is truncated at `from`. It retires and removes the segments that go
/// whole, and gives the base offset of the oldest of those, if any. With a `cut`, all the batches
/// that go are saved beside the directory instead, and a warning names them.
Result<std::optional<Offset>> detach_tail(FileSystem& file_system, const std::string& directory,
                                          std::span<const Segment> segments, Offset from,
                                          std::optional<TruncationReason> cut);

} // namespace beck::storage
