#pragma once

#include "config/properties.h"

namespace beck::client {

/// Replaces a time such as "7d" in a setting of milliseconds, and a size such as "10GiB" in one of
/// bytes, by the number that brokers take. The name tells which a setting is. Any other value is
/// left for the broker to judge.
void expand_units(Properties& settings);

} // namespace beck::client
