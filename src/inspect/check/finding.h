#pragma once

#include "base/ids.h"

#include <optional>

namespace beck::inspect {

struct OffsetRange {
  Offset first;
  /// Included. Unset for "all that came after".
  Offset last;

  bool is_open() const { return !last.is_set(); }
};

/// "offset 5", "offsets 5 to 9" or "offsets from 5 on".
inline std::string to_string(const OffsetRange& range) {
  if (range.is_open()) {
    return fmt::format("offsets from {} on", range.first);
  }
  return range.first == range.last ? fmt::format("offset {}", range.first)
                                   : fmt::format("offsets {} to {}", range.first, range.last);
}

/// One thing that is wrong in a data directory.
struct Finding {
  enum class Outcome : uint8_t {
    repaired,
    /// A repair goes through, without the records at the finding's offsets.
    records_lost,
    /// The remedy is for the operator to carry out.
    left,
  };

  std::string file;
  int64_t position = 0;
  /// None if no record is concerned.
  std::optional<OffsetRange> offsets;
  std::string problem;
  /// What a repair does about it, as an order: "rebuild the index".
  std::string remedy;
  Outcome outcome = Outcome::repaired;
};

} // namespace beck::inspect
