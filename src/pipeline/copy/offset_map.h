#pragma once

#include "base/bytes.h"
#include "base/ids.h"

#include <map>
#include <span>
#include <vector>

namespace beck::pipeline {

/// Which offset each copied record of one partition has got in the destination. It is exact, and
/// takes about three bytes for each gap on either side, such as a marker or a compacted record.
///
/// It is stored in chunks, each under the source offset of its first record, so that a commit
/// writes only the newest.
class OffsetMap {
public:
  using Chunks = std::map<Offset, Bytes>;

  /// Without `keeps_chunks` it forgets each full chunk once that is taken, and cannot translate.
  explicit OffsetMap(bool keeps_chunks = false) : keeps_chunks_(keeps_chunks) {}

  void load(Offset first, Bytes chunk) { chunks_[first] = std::move(chunk); }
  /// The records with these source offsets, which are above all earlier ones, have got consecutive
  /// offsets from `destination` on.
  void add(std::span<const int64_t> sources, Offset destination);
  /// The chunks that have changed since the last call.
  Chunks take_changes();
  /// Forgets the chunks that hold only records before `start`, and gives their first offsets.
  std::vector<Offset> drop_before(Offset start);

  /// The destination offset of the first copied record whose source offset is `source` or later.
  /// Unset if there is none. It knows the changes that have been taken.
  Offset translate(Offset source) const;

private:
  /// Records that are consecutive on both sides.
  struct Run {
    Offset source;
    Offset destination;
    int64_t count = 0;
  };

  void store_open_chunk();

  bool keeps_chunks_;
  Chunks chunks_;
  Chunks changes_;
  std::vector<Run> open_;
  bool has_open_changed_ = false;
};

} // namespace beck::pipeline
