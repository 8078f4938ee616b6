#include "pipeline/reader_progress.h"

namespace beck::pipeline {

void ReaderProgress::observe(int64_t taken_bytes, bool is_drained, int64_t now_ms) {
  if (taken_bytes > last_.bytes) {
    earlier_.push_back(last_);
    last_ = {now_ms, taken_bytes};
    presumes_last_read_ = false;
    finish_reads_until(now_ms - delays_.finish_ms);
  }
  if (is_drained && last_.bytes > 0) {
    finish_reads_until(now_ms - delays_.finish_ms);
    presumes_last_read_ = now_ms - last_.time_ms >= delays_.presume_ms;
  }
}

void ReaderProgress::finish_reads_until(int64_t time_ms) {
  for (; !earlier_.empty() && earlier_.front().time_ms <= time_ms; earlier_.pop_front()) {
    finished_bytes_ = earlier_.front().bytes;
  }
}

} // namespace beck::pipeline
