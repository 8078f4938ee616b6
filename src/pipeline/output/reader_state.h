#pragma once

#include <cstdint>

namespace beck::pipeline {

/// What the processes are doing that have a pipe as their standard input.
enum class ReaderState : uint8_t {
  /// One is blocked reading a pipe, so it has finished what it took.
  reading,
  /// None can be seen, or they wait in an event loop, which may be for the pipe.
  unknown,
  /// One waits in an event loop, and another for a child: a job of a `while read` loop, or a reader
  /// inside a wrapper.
  perhaps_busy,
  busy,
};

/// Looks through /proc, which takes about a millisecond.
ReaderState look_at_reader(int pipe);

} // namespace beck::pipeline
