#pragma once

#include "base/result.h"

namespace beck {

/// Fails if `text` is an ISO 8601 time with no zone, and is another moment in this machine's zone
/// than in UTC. The error spells out both.
Status check_time_is_unambiguous(std::string_view text);

} // namespace beck
