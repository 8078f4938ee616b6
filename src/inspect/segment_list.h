#pragma once

#include "base/file_system.h"
#include "base/ids.h"

namespace beck::inspect {

struct SegmentFile {
  Offset base_offset;
  /// "DIRECTORY/00000000000000000042"
  std::string stem;
  /// Only its indexes are left.
  bool is_missing = false;
  /// A compaction or a repair has finished it, and had yet to rename it.
  bool is_swap = false;

  /// Where its file with this suffix is now.
  std::string path(std::string_view suffix) const;
  std::string log_path() const;
};

/// A partition's directory as a broker would have it after settling an interrupted compaction.
struct SegmentList {
  /// Oldest first, like the snapshots.
  std::vector<SegmentFile> segments;
  std::vector<Offset> producer_snapshots;
  std::vector<std::string> metadata_snapshots;

  /// A missing directory holds nothing.
  static Result<SegmentList> read(const std::string& directory);
};

} // namespace beck::inspect
