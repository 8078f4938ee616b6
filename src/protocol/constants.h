#pragma once

#include <cstdint>
#include <string_view>

// The meanings of the small numbers in messages. They are plain integers because a peer may send
// any value.

namespace beck::protocol {

namespace resource_type {
constexpr int8_t topic = 2;
constexpr int8_t broker = 4;
constexpr int8_t broker_logger = 8;
constexpr int8_t client_metrics = 16;
constexpr int8_t group = 32;
} // namespace resource_type

namespace config_source {
constexpr int8_t dynamic_topic = 1;
constexpr int8_t dynamic_broker = 2;
constexpr int8_t dynamic_default_broker = 3;
constexpr int8_t static_broker = 4;
constexpr int8_t built_in = 5;
constexpr int8_t dynamic_broker_logger = 6;
constexpr int8_t dynamic_client_metrics = 7;
constexpr int8_t dynamic_group = 8;
} // namespace config_source

namespace config_operation {
constexpr int8_t set = 0;
constexpr int8_t remove = 1;
constexpr int8_t append = 2;
constexpr int8_t subtract = 3;
} // namespace config_operation

namespace coordinator_type {
constexpr int8_t group = 0;
constexpr int8_t transaction = 1;
constexpr int8_t share = 2;
} // namespace coordinator_type

namespace isolation {
constexpr int8_t read_uncommitted = 0;
constexpr int8_t read_committed = 1;
} // namespace isolation

/// What ListOffsets takes in place of a time.
namespace offset_query {
constexpr int64_t latest = -1;
constexpr int64_t earliest = -2;
constexpr int64_t max_timestamp = -3;
constexpr int64_t earliest_local = -4;
constexpr int64_t latest_tiered = -5;
constexpr int64_t earliest_pending_upload = -6;
} // namespace offset_query

constexpr std::string_view consumer_protocol_type = "consumer";

} // namespace beck::protocol
