#include "net/scheduler.h"
#include "support/turning.h"

using namespace beck;

TEST_CASE("a cancelled task is freed at once and never runs, and the later ones do") {
  net::EventLoop loop;
  net::Scheduler scheduler(loop);
  const auto order = std::make_shared<std::string>();
  auto first = scheduler.schedule(1, [order] { *order += 'a'; });
  const auto last = scheduler.schedule(20, [&] { *order += 'c'; });
  scheduler.after(10, [&] { *order += 'b'; });
  SUBCASE("by cancel()") {
    first.cancel();
  }
  SUBCASE("by another taking its handle") {
    first = scheduler.schedule(600'000, [&] { *order += 'd'; });
  }
  CHECK(order.use_count() == 1);
  test::turn_until(loop, [&] { return order->ends_with('c'); });
  CHECK(*order == "bc");
}

TEST_CASE("a task that keeps scheduling itself lets the loop do other work") {
  net::EventLoop loop;
  net::Scheduler scheduler(loop);
  bool has_other_work_run = false;
  Task again;
  again = [&] {
    if (!has_other_work_run) {
      scheduler.after(0, [&] { again(); });
    }
  };
  scheduler.after(0, [&] {
    again();
    loop.post([&] { has_other_work_run = true; });
  });
  test::turn_until(loop, [&] { return has_other_work_run; });
}
