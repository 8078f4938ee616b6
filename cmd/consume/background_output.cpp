#include "cmd/consume/background_output.h"

#include <poll.h>
#include <unistd.h>

namespace beck::cmd {
namespace {

/// With no event asked for, poll() reports only errors and hang-ups, which a file never has.
void wait_for_hang_up() {
  pollfd output = {.fd = STDOUT_FILENO, .events = 0};
  while (::poll(&output, 1, -1) <= 0) {
  }
}

} // namespace

BackgroundOutput::BackgroundOutput(Executor& loop, Task on_closed) : writer_(loop), watcher_(loop) {
  watcher_.run([] { wait_for_hang_up(); }, std::move(on_closed));
}

void BackgroundOutput::write(Callback<void(const Status&)> done) {
  BECK_INVARIANT(!is_writing_);
  is_writing_ = true;
  output_->buffer().swap(buffer_);
  writer_.run([output = output_] { std::ignore = output->flush(); },
              [this, done = std::move(done)] {
                is_writing_ = false;
                done(Status(output_->status()));
              });
}

} // namespace beck::cmd
