#pragma once

#include <span>
#include <string>
#include <vector>

// Habits of Java that show in the output of Kafka's tools.

namespace beck {

/// As Double.toString and Float.toString from Java 19 on: "1024.0", "1.048576E7", "NaN".
std::string java_real(double value);
std::string java_real(float value);

/// The indexes of distinct keys in the order of a HashMap that was given them in turn.
std::vector<size_t> java_hash_map_order(std::span<const std::string_view> keys,
                                        size_t initial_capacity = 16);

} // namespace beck
