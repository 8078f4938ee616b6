#include "replica/flush_pacing.h"

namespace beck::replica {
namespace {

/// A flush of more than this does not take the time of a small one.
constexpr int64_t max_small_flush_bytes = 256 * kibibyte;
constexpr int64_t min_slow_sync_ns = 2'000'000;
constexpr int64_t max_delay_ns = 2'000'000;

bool is_of_one_file(const storage::Flush& flush) {
  return flush.files.empty() && !flush.syncs_names;
}

} // namespace

/// A producer sends its next requests as it gets the answers to the last. On a slow disk it is
/// worth a fifth of a sync to wait for them, or the first would have a sync to itself.
int64_t FlushPacing::delay_ns() const {
  const bool is_shared = last_waiters_ > 1 || was_overlapped_;
  return is_shared && sync_ns_ >= min_slow_sync_ns ? std::min(sync_ns_ / 5, max_delay_ns) : 0;
}

int64_t FlushPacing::begin(const storage::Flush& flush, int64_t now_ns) {
  began_ns_ = now_ns;
  last_waiters_ = std::exchange(new_waiters_, 0);
  return is_of_one_file(flush) && flush.new_bytes <= max_small_flush_bytes ? sync_ns_ : INT64_MAX;
}

void FlushPacing::end(const storage::Flush& flush, int64_t now_ns) {
  was_overlapped_ = new_waiters_ > 0;
  if (flush.active && is_of_one_file(flush)) {
    sync_ns_ = now_ns - began_ns_;
  }
}

} // namespace beck::replica
