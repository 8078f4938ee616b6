#pragma once

#include "cmd/cli/io_thread.h"
#include "cmd/cli/output.h"

namespace beck::cmd {

/// Standard output that never holds up the loop: one block is written while the next is filled.
class BackgroundOutput {
public:
  /// `on_closed` runs on the loop if the reader of a pipe goes away, even while nothing is written.
  BackgroundOutput(Executor& loop, Task on_closed);

  /// The block being filled.
  std::string& buffer() { return buffer_; }
  bool is_full() const { return buffer_.size() >= block_bytes; }
  bool is_writing() const { return is_writing_; }

  /// Writes the buffer, which is then empty. There must be no write in progress. Success means that
  /// the system has taken all of it; a closed pipe's error has EPIPE.
  void write(Callback<void(const Status&)> done);

private:
  static constexpr size_t block_bytes = 256 * kibibyte;

  std::string buffer_;
  /// The writing thread's while is_writing_.
  std::shared_ptr<Output> output_ = std::make_shared<Output>();
  bool is_writing_ = false;
  IoThread writer_;
  IoThread watcher_;
};

} // namespace beck::cmd
