#include "base/clock.h"

#include <ctime>

namespace beck {
namespace {

int64_t read_clock_ns(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

} // namespace

int64_t wall_clock_ms() {
  return read_clock_ns(CLOCK_REALTIME) / 1'000'000;
}

int64_t steady_clock_ms() {
  return steady_clock_ns() / 1'000'000;
}

int64_t steady_clock_ns() {
  return read_clock_ns(CLOCK_MONOTONIC);
}

} // namespace beck
