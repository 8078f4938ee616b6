#include "pipeline/input/input.h"

#include <cerrno>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace beck::pipeline {
namespace {

constexpr size_t block_bytes = 512 * kibibyte;

void await_readable(int descriptor) {
  pollfd readable = {.fd = descriptor, .events = POLLIN};
  while (::poll(&readable, 1, -1) < 0 && errno == EINTR) {
  }
}

/// The errno, or 0. `buffer` stays empty at the end of the input.
int read_block(int descriptor, Buffer& buffer) {
  buffer.clear();
  for (;;) {
    const ssize_t count = ::read(descriptor, buffer.spare(block_bytes).data(), block_bytes);
    if (count >= 0) {
      buffer.commit(count);
      return 0;
    }
    if (errno == EAGAIN) {
      // Another process that shares the pipe or terminal has made it non-blocking.
      await_readable(descriptor);
    } else if (errno != EINTR) {
      return errno;
    }
  }
}

} // namespace

/// One writer may follow another, as in `(beck consume a; beck consume b) | beck produce`.
void Input::Block::look_for_writer(int pipe) {
  await_readable(pipe);
  pollfd hung_up = {.fd = writer.number(), .events = 0};
  const bool is_vacant = !writer || ::poll(&hung_up, 1, 0) > 0;
  Descriptor socket = is_vacant ? connect_beside(pipe) : Descriptor();
  has_new_writer = static_cast<bool>(socket);
  if (has_new_writer) {
    writer = std::move(socket);
  }
}

Input::Input(net::EventLoop& loop, int descriptor, bool is_text, Splitter& splitter, Task on_ready)
    : loop_(loop), descriptor_(descriptor), splitter_(splitter), on_ready_(std::move(on_ready)),
      decoder_(is_text), thread_(loop) {
  struct stat file{};
  if (::fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode)) {
    total_bytes_ = file.st_size - ::lseek(descriptor, 0, SEEK_CUR);
  }
  is_pipe_ = S_ISFIFO(file.st_mode);
  read_ahead();
}

std::optional<InputItem> Input::next() {
  // One variable on every path, so that it is built in the caller's place.
  auto item = has_ended_ ? std::nullopt : splitter_.next(rest_, is_exhausted_ && status_);
  while (!item && !is_exhausted_ && is_ahead_ready_) {
    take_block();
    item = splitter_.next(rest_, is_exhausted_ && status_);
  }
  has_ended_ = !item && is_exhausted_;
  return item;
}

void Input::read_ahead() {
  is_ahead_ready_ = false;
  const auto read = [descriptor = descriptor_, is_pipe = is_pipe_, block = ahead_] {
    if (is_pipe) {
      block->look_for_writer(descriptor);
    }
    block->error_number = read_block(descriptor, block->bytes);
  };
  thread_.run(read, [this] {
    is_ahead_ready_ = true;
    on_ready_();
  });
}

void Input::take_block() {
  Buffer& bytes = ahead_->bytes;
  is_exhausted_ = bytes.empty();
  text_.erase_front(text_.size() - rest_.size());
  if (ahead_->error_number != 0) {
    status_ = failure("cannot read the input: {}", describe_errno(ahead_->error_number));
  } else if (is_exhausted_ || ahead_->has_new_writer) {
    status_ = check_writer_finished();
  }
  if (status_) {
    if (ahead_->has_new_writer) {
      writer_.emplace(loop_, Descriptor(::dup(ahead_->writer.number())), [this] { on_ready_(); });
      writer_start_ = bytes_read_;
    }
    bytes_read_ += std::ssize(bytes);
    status_ = decoder_.decode(bytes.view(), is_exhausted_, text_);
  }
  rest_ = text_.view();
  is_exhausted_ = is_exhausted_ || !status_;
  if (!is_exhausted_) {
    read_ahead();
  }
}

Status Input::check_writer_finished() {
  if (!writer_) {
    return {};
  }
  writer_->receive();
  return writer_->is_whole()
             ? Status()
             : failure("the input is cut short: the 'beck consume' that wrote it did not finish");
}

} // namespace beck::pipeline
