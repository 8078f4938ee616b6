#include "cmd/consume/output_watcher.h"

#include <poll.h>
#include <unistd.h>

namespace beck::cmd {
namespace {

/// With no event asked for, poll() reports only errors and hang-ups, which a file never has.
bool hangs_up_within(int timeout_ms) {
  pollfd output = {.fd = STDOUT_FILENO, .events = 0};
  return ::poll(&output, 1, timeout_ms) > 0;
}

void wait_for_hang_up() {
  while (!hangs_up_within(-1)) {
  }
}

} // namespace

OutputWatcher::OutputWatcher(Executor& loop, Task on_closed) : thread_(loop) {
  thread_.run([] { wait_for_hang_up(); }, std::move(on_closed));
}

bool OutputWatcher::is_closed() {
  return hangs_up_within(0);
}

} // namespace beck::cmd
