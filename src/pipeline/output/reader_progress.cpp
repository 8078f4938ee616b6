#include "pipeline/output/reader_progress.h"

#include <algorithm>

namespace beck::pipeline {
namespace {

/// How long a reader that seems to be at work may take over its last read.
constexpr int64_t perhaps_busy_ms = 5'000;
constexpr int64_t busy_ms = 60'000;
constexpr int64_t max_look_interval_ms = 500;

} // namespace

void ReaderProgress::observe(int64_t taken_bytes, bool is_drained, int64_t now_ms) {
  if (taken_bytes > last_.bytes) {
    earlier_.push_back(last_);
    last_ = {now_ms, taken_bytes};
    presumes_last_read_ = false;
    next_look_ms_ = 0;
    finish_reads_until(now_ms - delays_.finish_ms);
  }
  if (is_drained) {
    finish_reads_until(now_ms - delays_.finish_ms);
  }
}

bool ReaderProgress::wants_look(bool is_at_end, int64_t now_ms) const {
  const int64_t quiet_ms = std::max(settle_ms, is_at_end ? 0 : delays_.finish_ms);
  return finished_bytes() < last_.bytes &&
         now_ms >= std::max(next_look_ms_, last_.time_ms + quiet_ms);
}

void ReaderProgress::judge_last_read(ReaderState state, bool is_at_end, int64_t now_ms) {
  const int64_t quiet_ms = now_ms - last_.time_ms;
  next_look_ms_ = now_ms + std::min(quiet_ms / 4, max_look_interval_ms);
  if (state == ReaderState::reading) {
    earlier_.clear();
    finished_bytes_ = last_.bytes;
    return;
  }
  const int64_t least_ms = is_at_end ? 0 : delays_.presume_ms;
  const int64_t state_ms = state == ReaderState::busy           ? busy_ms
                           : state == ReaderState::perhaps_busy ? perhaps_busy_ms
                                                                : 0;
  presumes_last_read_ = quiet_ms >= std::max(least_ms, state_ms);
}

void ReaderProgress::finish_reads_until(int64_t time_ms) {
  for (; !earlier_.empty() && earlier_.front().time_ms <= time_ms; earlier_.pop_front()) {
    finished_bytes_ = earlier_.front().bytes;
  }
}

} // namespace beck::pipeline
