#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace beck::client {

/// How many partitions each topic has.
using PartitionCounts = std::map<std::string, int32_t>;

} // namespace beck::client
