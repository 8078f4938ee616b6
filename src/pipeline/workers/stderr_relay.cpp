#include "pipeline/workers/stderr_relay.h"

#include "base/bytes.h"
#include "base/standard_streams.h"

#include <cerrno>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

namespace beck::pipeline {
namespace {

constexpr size_t relay_block_bytes = 64 * kibibyte;

bool is_spent(const Descriptor& pipe) {
  pollfd state{.fd = pipe.number(), .events = POLLIN};
  return ::poll(&state, 1, 0) > 0 && state.revents == POLLHUP;
}

/// The shell exits at once, so cat is not this process's child to wait for.
void leave_to_cat(const Descriptor& pipe) {
  ::fcntl(pipe.number(), F_SETFL, 0);
  const auto shell = start_shell("exec 3<&0; command -p cat <&3 &",
                                 {.input = pipe.number(), .output = STDERR_FILENO});
  while (shell && ::waitpid(*shell, nullptr, 0) < 0 && errno == EINTR) {
  }
}

/// Leaves the last `max_bytes` at most, and does not begin in the middle of a UTF-8 character.
void keep_end(std::string& text, size_t max_bytes) {
  if (text.size() <= max_bytes) {
    return;
  }
  size_t start = text.size() - max_bytes;
  const size_t latest_start = start + 3;
  while (start < latest_start && (static_cast<uint8_t>(text[start]) & 0xc0) == 0x80) {
    ++start;
  }
  text.erase(0, start);
}

} // namespace

Result<Descriptor> StderrRelay::open() {
  BECK_ASSIGN(Pipe ends, Pipe::open());
  pipe_ = std::move(ends.read_end);
  tail_.clear();
  watcher_.emplace(loop_, pipe_.number(), [this](int) {
    read(relay_block_bytes);
    advance();
  });
  advance();
  return std::move(ends.write_end);
}

void StderrRelay::read(size_t max_bytes) {
  std::string block(max_bytes, '\0');
  const ssize_t count = ::read(pipe_.number(), block.data(), block.size());
  if (count > 0) {
    unwritten_.append(block, 0, count);
    keep_end(tail_.append(block, 0, count), max_tail_bytes);
  } else if (count == 0) {
    watcher_.reset();
  }
}

void StderrRelay::advance() {
  if (!is_writing_ && !unwritten_.empty()) {
    is_writing_ = true;
    if (!writer_) {
      writer_.emplace(loop_);
    }
    writer_->run([text = std::exchange(unwritten_, {})] { write_standard_error(text); },
                 [this] {
                   is_writing_ = false;
                   advance();
                 });
  }
  if (watcher_) {
    watcher_->watch(is_writing_ ? 0 : net::ReadinessWatcher::readable);
  }
  if (done_ && !is_writing_) {
    const auto done = std::exchange(done_, {});
    close();
    done(std::move(tail_));
  }
}

void StderrRelay::finish(Callback<void(std::string)> done) {
  // All that the command wrote is in the pipe by now. A child of it may go on writing for ever.
  if (int unread = 0; ::ioctl(pipe_.number(), FIONREAD, &unread) == 0 && unread > 0) {
    read(unread);
  }
  watcher_.reset();
  done_ = std::move(done);
  advance();
}

void StderrRelay::close() {
  watcher_.reset();
  done_ = {};
  if (const Descriptor pipe = std::move(pipe_); pipe && !is_spent(pipe)) {
    leave_to_cat(pipe);
  }
}

} // namespace beck::pipeline
