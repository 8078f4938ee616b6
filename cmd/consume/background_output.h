#pragma once

#include "cmd/cli/output.h"
#include "cmd/consume/output_watcher.h"

namespace beck::cmd {

/// Standard output that never holds up the loop: one block is written while the next is filled.
class BackgroundOutput {
public:
  /// `on_closed` runs on the loop if the reader of a pipe goes away, even while nothing is written.
  /// A write in progress ends first, since the reader may have left because it had all it wanted.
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

  void report_closing();

  Task on_closed_;
  std::string buffer_;
  /// The writing thread's while is_writing_.
  std::shared_ptr<Output> output_ = std::make_shared<Output>();
  bool is_writing_ = false;
  bool is_closed_ = false;
  IoThread writer_;
  OutputWatcher watcher_;
};

} // namespace beck::cmd
