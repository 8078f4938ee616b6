#pragma once

#include "base/file_system.h"

namespace beck {

/// Bytes to send, with ranges of files spliced into them so that those need not be copied.
struct Outgoing {
  struct Splice {
    /// The range goes before this index of `bytes`. Splices are in order.
    size_t at = 0;
    FileRange range;
  };

  Bytes bytes;
  std::vector<Splice> splices;

  int64_t size() const {
    int64_t total = std::ssize(bytes);
    for (const Splice& splice : splices) {
      total += splice.range.length;
    }
    return total;
  }
};

} // namespace beck
