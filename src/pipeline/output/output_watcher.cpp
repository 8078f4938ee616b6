#include "pipeline/output/output_watcher.h"

#include <poll.h>
#include <sys/eventfd.h>

namespace beck::pipeline {
namespace {

/// With no event asked for, poll() reports only errors and hang-ups, which a file never has.
constexpr pollfd hang_up = {.fd = STDOUT_FILENO, .events = 0};

} // namespace

OutputWatcher::OutputWatcher(Executor& loop, Task on_closed)
    : cancel_(std::make_shared<Descriptor>(::eventfd(0, EFD_CLOEXEC))), thread_(loop) {
  const auto wait = [cancel = cancel_] {
    pollfd events[] = {hang_up, {.fd = cancel->number(), .events = POLLIN}};
    while (::poll(events, std::size(events), -1) <= 0) {
    }
  };
  thread_.run(wait, std::move(on_closed));
}

OutputWatcher::~OutputWatcher() {
  ::eventfd_write(cancel_->number(), 1);
}

bool OutputWatcher::is_closed() {
  pollfd output = hang_up;
  return ::poll(&output, 1, 0) > 0;
}

} // namespace beck::pipeline
