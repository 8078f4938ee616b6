#pragma once

#include "base/result.h"

#include <map>

namespace beck::config {

/// max.connections.per.ip.overrides: a count for each numeric address.
Result<std::map<std::string, int32_t>> parse_address_limits(std::string_view text);

} // namespace beck::config
