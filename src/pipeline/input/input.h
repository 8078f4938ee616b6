#pragma once

#include "pipeline/input/splitter.h"
#include "pipeline/input/text_decoder.h"
#include "pipeline/io_thread.h"
#include "pipeline/side_channel.h"

namespace beck::pipeline {

/// The items of a file, pipe or terminal, read one block ahead. If the pipe's writer is `beck
/// consume` and does not finish, the input ends with a failure, and without a partial last item.
class Input {
public:
  /// `descriptor` and `splitter` outlive it. With `is_text`, a byte-order mark is dropped and
  /// UTF-16 becomes UTF-8. `on_ready` runs on the loop when next() may have more to give.
  Input(net::EventLoop& loop, int descriptor, bool is_text, Splitter& splitter, Task on_ready);

  /// The next item, valid until the next call. Nothing while there is none yet, and once
  /// has_ended().
  std::optional<InputItem> next();

  /// After the last item, or at a failure, which comes after the items that were whole.
  bool has_ended() const { return has_ended_; }
  /// Whether it waits for more bytes.
  bool needs_input() const { return !is_exhausted_ && !is_ahead_ready_; }
  const Status& status() const { return status_; }

  int64_t bytes_read() const { return bytes_read_; }
  /// How many of those the items so far cover.
  int64_t position() const { return bytes_read_ - std::ssize(rest_); }
  /// How many there were to read at the start, if it is a file; otherwise 0.
  int64_t total_bytes() const { return total_bytes_; }

  /// The side channel of the `beck consume` that writes to the pipe, or null.
  SideChannel* writer() { return writer_ ? &*writer_ : nullptr; }
  /// Tells that writer that the items before this position() are acknowledged.
  void acknowledge(int64_t position) { writer_->send_acknowledgement(position - writer_start_); }

private:
  struct Block {
    Buffer bytes;
    int error_number = 0;
    /// The socket of the pipe's latest writer, and whether that is new with these bytes.
    Descriptor writer;
    bool has_new_writer = false;

    void look_for_writer(int pipe);
  };

  void read_ahead();
  void take_block();
  Status check_writer_finished();

  net::EventLoop& loop_;
  const int descriptor_;
  Splitter& splitter_;
  Task on_ready_;
  TextDecoder decoder_;
  std::shared_ptr<Block> ahead_ = std::make_shared<Block>();
  bool is_ahead_ready_ = false;
  Buffer text_;
  /// The part of text_ that the splitter has yet to take.
  std::string_view rest_;
  int64_t bytes_read_ = 0;
  int64_t total_bytes_ = 0;
  bool is_pipe_ = false;
  std::optional<SideChannel> writer_;
  int64_t writer_start_ = 0;
  bool is_exhausted_ = false;
  bool has_ended_ = false;
  Status status_;
  IoThread thread_;
};

} // namespace beck::pipeline
