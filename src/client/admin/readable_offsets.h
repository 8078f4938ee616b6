#pragma once

#include "client/consumer/record_cursor.h"

#include <deque>

namespace beck::client {

/// Which offsets in one stretch of a partition hold a record that a read_committed consumer gets.
/// The stretch grows at its end as batches are added, and shrinks at its start as a group moves on.
class ReadableOffsets {
public:
  /// Forgets what lies before `offset`, or everything if that is outside the stretch.
  void start_at(Offset offset);

  /// Takes the answer to a read_committed fetch at end().
  Status add(ByteView batches, std::vector<AbortedTransaction> aborted, Buffer& scratch);

  Offset end() const { return end_; }
  int64_t count() const { return count_; }
  int64_t count_before(Offset offset) const;

private:
  /// Consecutive records, so that a topic without gaps costs one entry.
  struct Run {
    Offset first;
    Offset end;
  };

  Offset start_;
  Offset end_;
  std::deque<Run> runs_;
  int64_t count_ = 0;
};

} // namespace beck::client
