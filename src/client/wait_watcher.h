#pragma once

#include "base/result.h"
#include "net/watchers.h"

#include <optional>
#include <string>

namespace beck::client {

/// How long a tool waits before it says for what.
constexpr int64_t wait_notice_ms = 2'000;

/// Writes "beck: waiting for WHAT" to standard error, unless the process is still in the wait that
/// it last spoke of. That lasts until ten seconds pass without a call. Any thread may call it.
void report_wait(std::string_view what);

/// What a client waits for when it tries again after this error, and the error: "a leader: ...".
std::string awaited_after(const Error& cause);

/// Looks at one kind of work a few times a second while its loop runs, and reports a wait that has
/// lasted wait_notice_ms.
class WaitWatcher {
public:
  /// What has been awaited since the steady time `since_ms` or before, with its last cause.
  using Probe = Callback<std::optional<std::string>(int64_t since_ms)>;

  WaitWatcher(net::EventLoop& loop, Probe probe);

private:
  void look(bool was_waiting);

  Probe probe_;
  net::Timer timer_;
};

} // namespace beck::client
