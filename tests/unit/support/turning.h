#pragma once

#include "net/watchers.h"
#include "support/fixtures.h"

namespace beck::test {

/// Runs a loop until something has happened on it, and fails the test if nothing does.
void turn_until(net::EventLoop& loop, const auto& is_done) {
  bool is_late = false;
  net::Timer timer(loop);
  timer.start(20'000, [&] { is_late = true; });
  while (!is_done() && !is_late) {
    loop.run_once();
  }
  REQUIRE(is_done());
}

} // namespace beck::test
