#pragma once

#include "pipeline/output/reader_state.h"

#include <deque>

namespace beck::pipeline {

/// Judges how much of a pipe's contents its reader has finished, from when it took what. It has no
/// clock and does no I/O.
///
/// Taken is not finished: `head -1` takes hundreds of lines. A reader has finished what it took
/// once it comes back for more.
class ReaderProgress {
public:
  struct Delays {
    /// How much later it must come back. A filter hands on what it reads, and learns only after a
    /// moment that its own reader has gone.
    int64_t finish_ms = 0;
    /// With nothing to come back for, the last read of a reader whose state is unknown is presumed
    /// finished after this long.
    int64_t presume_ms = 0;
  };

  explicit ReaderProgress(Delays delays) : delays_(delays) {}

  /// `is_drained` says that the reader is still there, and has taken all that there is.
  void observe(int64_t taken_bytes, bool is_drained, int64_t now_ms);

  /// While the pipe is drained: whether a look at the reader could change anything yet, and what
  /// that look has shown. At the end of the output an unknown reader is given no time.
  bool wants_look(bool is_at_end, int64_t now_ms) const;
  void judge_last_read(ReaderState state, bool is_at_end, int64_t now_ms);

  int64_t taken_bytes() const { return last_.bytes; }
  /// A reader that is still there this long after a read has not left because of it.
  static constexpr int64_t settle_ms = 50;
  int64_t last_read_ms() const { return last_.time_ms; }
  int64_t finished_bytes() const { return presumes_last_read_ ? last_.bytes : finished_bytes_; }
  bool presumes_last_read() const { return presumes_last_read_; }

private:
  struct Read {
    int64_t time_ms = 0;
    /// Taken so far.
    int64_t bytes = 0;
  };

  void finish_reads_until(int64_t time_ms);

  const Delays delays_;
  /// The unfinished reads before the last.
  std::deque<Read> earlier_;
  Read last_;
  int64_t finished_bytes_ = 0;
  bool presumes_last_read_ = false;
  int64_t next_look_ms_ = 0;
};

} // namespace beck::pipeline
