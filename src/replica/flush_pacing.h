#pragma once

#include "storage/flush.h"

namespace beck::replica {

/// Learns from one partition's flushes how long the next will take, and whether it should wait for
/// more writes first. It has no clock and no lock.
class FlushPacing {
public:
  /// Someone has begun to wait for a flush.
  void note_waiter() { ++new_waiters_; }
  /// How long a flush that is requested now should wait. Usually 0.
  int64_t delay_ns() const;

  /// Gives the time that it is expected to take; INT64_MAX if it has more to do than usual.
  int64_t begin(const storage::Flush& flush, int64_t now_ns);
  void end(const storage::Flush& flush, int64_t now_ns);

private:
  /// Since the last flush began, and before that.
  int64_t new_waiters_ = 0;
  int64_t last_waiters_ = 0;
  /// Whether any came while the last flush ran.
  bool was_overlapped_ = false;
  int64_t began_ns_ = 0;
  /// How long the last flush of the active segment alone took.
  int64_t sync_ns_ = 0;
};

} // namespace beck::replica
