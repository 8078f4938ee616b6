#pragma once

#include "base/bytes.h"
#include "base/result.h"
#include "pipeline/output/output_watcher.h"

#include <atomic>

namespace beck::pipeline {

/// Standard output that never holds up the loop: one block is written while the next is filled.
class BackgroundOutput {
public:
  /// `on_closed` runs on the loop if the reader of a pipe goes away, even while nothing is written.
  /// A write in progress ends first, since the reader may have left because it had all it wanted.
  /// `follows_reader` is for a pipe, and makes bytes_read() work.
  BackgroundOutput(Executor& loop, bool follows_reader, Task on_closed);

  static bool is_pipe();
  /// How many bytes are in the pipe, whoever wrote them.
  static int unread_bytes();

  /// The block being filled.
  std::string& buffer() { return buffer_; }
  bool is_full() const { return buffer_.size() >= block_bytes; }
  bool is_writing() const { return is_writing_; }

  /// Writes the buffer's first `bytes`, which leave it. There must be no write in progress. Success
  /// means that the system has taken them all; a closed pipe's error has EPIPE.
  void write(size_t bytes, Callback<void(const Status&)> done);
  /// Gives the reader the end of its input. There must be no write in progress.
  void close();

  /// How many bytes the reader has taken out of the pipe, also once it has closed it. It errs on
  /// the low side, as while another process's bytes are in the pipe.
  int64_t bytes_read() const;

private:
  static constexpr size_t block_bytes = 256 * kibibyte;

  /// What the writing thread uses, which may outlive this object.
  struct Sink {
    std::string block;
    /// After a failure nothing more is written.
    Status status;
    std::atomic<int64_t> written_bytes = 0;

    void write_at_once();
    void write_in_counted_pieces();
  };

  void report_closing();

  const bool follows_reader_;
  Task on_closed_;
  std::string buffer_;
  /// The writing thread's while is_writing_, but for its count.
  std::shared_ptr<Sink> sink_ = std::make_shared<Sink>();
  bool is_writing_ = false;
  bool is_closed_ = false;
  IoThread writer_;
  std::optional<OutputWatcher> watcher_;
};

} // namespace beck::pipeline
