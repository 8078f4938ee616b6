#pragma once

#include <cstdint>

// The "authorized operations" of each kind of resource, a bit for each. With no access control,
// everyone has all that apply.

namespace beck::broker::operations {

constexpr int32_t read = 1 << 3;
constexpr int32_t write = 1 << 4;
constexpr int32_t create = 1 << 5;
constexpr int32_t remove = 1 << 6;
constexpr int32_t alter = 1 << 7;
constexpr int32_t describe = 1 << 8;
constexpr int32_t cluster_action = 1 << 9;
constexpr int32_t configure = (1 << 10) | (1 << 11);
constexpr int32_t idempotent_write = 1 << 12;

constexpr int32_t on_topic = read | write | create | remove | alter | describe | configure;
constexpr int32_t on_group = read | remove | describe | configure;
constexpr int32_t on_cluster =
    create | alter | describe | cluster_action | configure | idempotent_write;

} // namespace beck::broker::operations
