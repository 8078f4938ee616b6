#pragma once

#include "base/ids.h"
#include "base/result.h"

namespace beck::inspect {

enum class FileKind : uint8_t {
  log,
  offset_index,
  time_index,
  transaction_index,
  producer_snapshot,
  /// Of KRaft's metadata. It holds batches, as a log does.
  metadata_snapshot,
  bootstrap_snapshot,
  other,
};

FileKind kind_of(std::string_view path);

/// What the name of a file in a partition's directory says.
struct FileName {
  /// A segment's first offset, or the end of a snapshot.
  Offset offset;
  /// Of a metadata snapshot.
  LeaderEpoch epoch;

  /// Fails unless the name starts with the offset, and for a metadata snapshot with "OFFSET-EPOCH".
  static Result<FileName> parse(std::string_view path);
};

/// The path of the .log file that an index describes.
std::string log_path_of(std::string_view index_path);

} // namespace beck::inspect
