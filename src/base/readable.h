#pragma once

#include <cstdint>
#include <string>

// Quantities as people read them.

namespace beck {

/// "512 B", "1.5 MiB".
std::string readable_size(int64_t bytes);

/// The two largest units: "6d 23h", "15m", "250ms".
std::string readable_duration(int64_t duration_ms);

/// "2025-10-18T17:10:00.123Z".
std::string iso_time(int64_t epoch_ms);

/// "1 batch", "2 batches". The default plural adds an s.
std::string counted(int64_t count, std::string_view singular, std::string_view plural = {});

} // namespace beck
