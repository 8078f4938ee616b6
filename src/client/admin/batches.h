#pragma once

#include "base/result.h"

#include <span>

namespace beck::client {

/// Calls `send` with consecutive spans of `items`, and stops at the first that fails. A controller
/// refuses a request that makes more than 10,000 metadata records, so each span stays below that by
/// `records_of(item)`, unless one item alone has more.
template <class Item>
Status in_batches(std::span<const Item> items, const auto& records_of, const auto& send) {
  constexpr int64_t max_records = 8000;
  while (!items.empty()) {
    size_t count = 1;
    for (int64_t records = records_of(items[0]); count < items.size(); ++count) {
      records += records_of(items[count]);
      if (records > max_records) {
        break;
      }
    }
    BECK_TRY(send(items.first(count)));
    items = items.subspan(count);
  }
  return {};
}

inline Status check_result_count(size_t given, size_t asked) {
  return given == asked
             ? Status()
             : failure("the broker gave {} results where {} were asked for", given, asked);
}

} // namespace beck::client
