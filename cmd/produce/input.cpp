#include "cmd/produce/input.h"

#include <cerrno>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace beck::cmd {
namespace {

constexpr size_t block_bytes = 512 * kibibyte;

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
      pollfd readable = {.fd = descriptor, .events = POLLIN};
      ::poll(&readable, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
}

} // namespace

Input::Input(Executor& loop, int descriptor, bool is_text, Splitter& splitter, Task on_ready)
    : descriptor_(descriptor), splitter_(splitter), on_ready_(std::move(on_ready)),
      decoder_(is_text), thread_(loop) {
  if (struct stat file{}; ::fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode)) {
    total_bytes_ = file.st_size - ::lseek(descriptor, 0, SEEK_CUR);
  }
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
  thread_.run([descriptor = descriptor_,
               block = ahead_] { block->system_code = read_block(descriptor, block->bytes); },
              [this] {
                is_ahead_ready_ = true;
                on_ready_();
              });
}

void Input::take_block() {
  Buffer& bytes = ahead_->bytes;
  is_exhausted_ = bytes.empty();
  bytes_read_ += std::ssize(bytes);
  text_.erase_front(text_.size() - rest_.size());
  status_ = ahead_->system_code == 0
                ? decoder_.decode(bytes.view(), is_exhausted_, text_)
                : failure("cannot read the input: {}", describe_system_code(ahead_->system_code));
  rest_ = text_.view();
  is_exhausted_ = is_exhausted_ || !status_;
  if (!is_exhausted_) {
    read_ahead();
  }
}

} // namespace beck::cmd
