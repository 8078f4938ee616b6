#include "cmd/produce/line_input.h"

#include <cerrno>
#include <poll.h>
#include <unistd.h>

namespace beck::cmd {
namespace {

constexpr size_t block_bytes = 512 * kibibyte;

/// The errno, or 0. `buffer` stays empty at the end of the input.
int read_block(Buffer& buffer) {
  buffer.clear();
  for (;;) {
    const ssize_t count = ::read(STDIN_FILENO, buffer.spare(block_bytes).data(), block_bytes);
    if (count >= 0) {
      buffer.commit(count);
      return 0;
    }
    if (errno == EAGAIN) {
      // Another process that shares the pipe or terminal has made it non-blocking.
      pollfd readable = {.fd = STDIN_FILENO, .events = POLLIN};
      ::poll(&readable, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
}

size_t find_line_end(std::string_view text) {
  const auto* end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  return end == text.end() ? text.npos : end - text.begin();
}

} // namespace

LineInput::LineInput(Executor& loop, size_t max_line_bytes, Task on_ready)
    : max_line_bytes_(max_line_bytes), on_ready_(std::move(on_ready)), thread_(loop) {
  read_ahead();
}

void LineInput::read_ahead() {
  is_ahead_ready_ = false;
  thread_.run([block = ahead_] { block->system_code = read_block(block->bytes); },
              [this] {
                is_ahead_ready_ = true;
                on_ready_();
              });
}

bool LineInput::take_block() {
  if (!is_ahead_ready_) {
    return false;
  }
  std::swap(current_, ahead_);
  rest_ = current_->bytes.view();
  has_carriage_return_ = rest_.find('\r') != rest_.npos;
  has_ended_ = rest_.empty();
  if (current_->system_code != 0) {
    status_ =
        failure("cannot read standard input: {}", describe_system_code(current_->system_code));
  }
  if (!has_ended_) {
    read_ahead();
  }
  return !has_ended_;
}

std::string_view LineInput::complete(std::string_view tail) {
  ++line_number_;
  if (partial_.empty()) {
    return tail;
  }
  joined_.swap(partial_);
  partial_.clear();
  return joined_ += tail;
}

std::optional<std::string_view> LineInput::next() {
  while (!has_ended_ && (!rest_.empty() || take_block())) {
    if (std::exchange(follows_carriage_return_, false) && rest_[0] == '\n') {
      rest_.remove_prefix(1);
      continue;
    }
    const size_t end = has_carriage_return_ ? find_line_end(rest_) : rest_.find('\n');
    if (end != rest_.npos) {
      const std::string_view tail = rest_.substr(0, end);
      follows_carriage_return_ = rest_[end] == '\r';
      rest_.remove_prefix(end + 1);
      return complete(tail);
    }
    partial_ += std::exchange(rest_, {});
    if (partial_.size() > max_line_bytes_) {
      has_ended_ = true;
      status_ = failure("line {}: it is over {} bytes long, more than max.request.size allows",
                        line_number_ + 1, max_line_bytes_);
    }
  }
  if (has_ended_ && status_ && !partial_.empty()) {
    return complete({});
  }
  return std::nullopt;
}

} // namespace beck::cmd
