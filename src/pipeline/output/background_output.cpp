#include "pipeline/output/background_output.h"

#include "base/standard_streams.h"

#include <algorithm>
#include <climits>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace beck::pipeline {

int BackgroundOutput::unread_bytes() {
  int count = 0;
  return ::ioctl(STDOUT_FILENO, FIONREAD, &count) == 0 ? count : 0;
}

void BackgroundOutput::Sink::write_at_once() {
  status = status ? write_standard_output(block) : status;
  block.clear();
}

// A write that blocks halfway hides how much it has put into the pipe. So each piece either fits,
// with the first and last pages partly used, or is small enough to be atomic.
void BackgroundOutput::Sink::write_in_counted_pieces() {
  const int capacity = ::fcntl(STDOUT_FILENO, F_GETPIPE_SZ);
  for (std::string_view rest = block; status && !rest.empty();) {
    const int room = capacity - unread_bytes() - 2 * PIPE_BUF;
    const std::string_view piece = rest.substr(0, std::max(room, PIPE_BUF));
    status = write_standard_output(piece);
    written_bytes += status ? std::ssize(piece) : 0;
    rest.remove_prefix(piece.size());
  }
  block.clear();
}

BackgroundOutput::BackgroundOutput(Executor& loop, bool follows_reader, Task on_closed)
    : follows_reader_(follows_reader), on_closed_(std::move(on_closed)), writer_(loop),
      watcher_(std::in_place, loop, [this] {
        is_closed_ = true;
        report_closing();
      }) {}

bool BackgroundOutput::is_pipe() {
  struct stat output{};
  return ::fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode);
}

int64_t BackgroundOutput::bytes_read() const {
  // In this order, a piece that is written in between cannot count as read.
  const int64_t written = sink_->written_bytes;
  return written - unread_bytes();
}

void BackgroundOutput::write(size_t bytes, Callback<void(const Status&)> done) {
  BECK_INVARIANT(!is_writing_);
  is_writing_ = true;
  sink_->block.swap(buffer_);
  buffer_.assign(sink_->block, bytes);
  sink_->block.resize(bytes);
  const auto write_block = follows_reader_ ? &Sink::write_in_counted_pieces : &Sink::write_at_once;
  writer_.run([sink = sink_, write_block] { ((*sink).*write_block)(); },
              [this, done = std::move(done)] {
                is_writing_ = false;
                done(Status(sink_->status));
                report_closing();
              });
}

void BackgroundOutput::close() {
  watcher_.reset();
  on_closed_ = {};
  const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
  ::dup2(nowhere.number(), STDOUT_FILENO);
}

void BackgroundOutput::report_closing() {
  if (is_closed_ && !is_writing_ && on_closed_) {
    std::exchange(on_closed_, {})();
  }
}

} // namespace beck::pipeline
