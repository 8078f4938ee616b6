#pragma once

#include "config/properties.h"

namespace beck::client {

/// Replaces a time such as "7d" in a setting of milliseconds, and a size such as "10GiB" in one of
/// bytes, by the number that brokers take. The name tells which a setting is. Any other value is
/// left for the broker to judge.
void expand_units(Properties& settings);

/// The same for one setting.
std::string without_unit(std::string_view name, std::string_view value);

/// The reverse: a number in the largest unit that gives it exactly. Any other value stays as it is.
std::string with_unit(std::string_view name, std::string_view value);

} // namespace beck::client
