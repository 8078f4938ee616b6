#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// Times and durations as people write them. All results are milliseconds.

namespace beck {

/// ISO 8601's PnDTnHnMn.nS as Java's Duration.parse reads it, signs included.
std::optional<int64_t> parse_iso_duration(std::string_view text);

/// That, or numbers with the units w, d, h, m, s and ms: "15m", "1h30m".
std::optional<int64_t> parse_duration(std::string_view text);

/// "2025-10-18T17:10:00.123+02:00", which may stop after the day, the minute or the second. Without
/// a zone it is UTC, as in Kafka's tools.
std::optional<int64_t> parse_iso_time(std::string_view text);

/// Milliseconds since 1970, an ISO 8601 time, or a duration before `now_ms`. Never negative.
std::optional<int64_t> parse_time(std::string_view text, int64_t now_ms);

} // namespace beck
