#pragma once

#include <cstdint>

namespace beck {

/// A record's timestamp when it has none.
constexpr int64_t no_timestamp = -1;

/// Milliseconds since 1970. It can jump, so timeouts use steady_clock_ms.
int64_t wall_clock_ms();

/// Milliseconds since some fixed moment.
int64_t steady_clock_ms();
/// Nanoseconds since the same.
int64_t steady_clock_ns();

} // namespace beck
