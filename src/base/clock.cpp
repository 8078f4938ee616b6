#include "base/clock.h"

#include <ctime>

namespace beck {
namespace {

int64_t read_clock_ms(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

} // namespace

int64_t wall_clock_ms() {
  return read_clock_ms(CLOCK_REALTIME);
}

int64_t steady_clock_ms() {
  return read_clock_ms(CLOCK_MONOTONIC);
}

} // namespace beck
