#include "client/admin/backlog.h"

#include <doctest/doctest.h>

using namespace beck;
using namespace beck::client;

namespace {

Backlog at(int32_t partition, int64_t position, int64_t end) {
  return {{"t", partition}, Offset(position), Offset(position), Offset(end)};
}

} // namespace

TEST_CASE("the time to catch up is the lag over the rate at which it shrinks") {
  BacklogTrend trend;
  trend.add(0, {at(0, 0, 1000)});
  CHECK(!trend.total_rates());
  CHECK(!trend.time_to_catch_up_ms());
  trend.add(2000, {at(0, 300, 1100), at(1, 5000, 5000)});
  CHECK(trend.total_rates()->consumed == 150);
  CHECK(trend.total_rates()->produced == 50);
  CHECK(trend.time_to_catch_up_ms() == 8000);
}

TEST_CASE("old progress is forgotten, so a group that has stalled is not catching up") {
  BacklogTrend trend;
  trend.add(0, {at(0, 0, 1000)});
  for (int64_t now_ms = 1000; now_ms <= 16'000; now_ms += 1000) {
    trend.add(now_ms, {at(0, 500, 1000)});
  }
  CHECK(!trend.time_to_catch_up_ms());
  trend.add(17'000, {at(0, 1000, 1000)});
  CHECK(trend.time_to_catch_up_ms() == 0);
}
