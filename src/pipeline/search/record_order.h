#pragma once

#include "client/consumer/consumer.h"

namespace beck::pipeline {

/// Hands out the records of a consumer that has no group in another order than they arrive in.
class RecordOrder {
public:
  virtual ~RecordOrder() = default;

  /// As Consumer's. A record lasts until the next call of either.
  virtual Result<const client::ConsumedRecord*> peek() = 0;
  virtual void pop() = 0;
  virtual bool is_at_end() const = 0;
  /// How many records it has taken from the consumer.
  virtual int64_t taken() const = 0;
};

// The consumer outlives either result.

/// Always gives the earliest of the partitions' next records, and so keeps each partition's order.
/// It waits for a partition until that has a record, is at its end, or has none yet on the broker.
std::unique_ptr<RecordOrder> merge_by_timestamp(client::Consumer& consumer);

/// Once the consumer is at its end: the last record of each key of each topic, unless that is a
/// tombstone, in the order of the keys or of the timestamps. `selector` may be null, and otherwise
/// chooses among those. What does not fit in memory goes through a temporary file.
std::unique_ptr<RecordOrder> latest_by_key(client::Consumer& consumer,
                                           client::RecordSelector* selector,
                                           bool sorts_by_timestamp);

} // namespace beck::pipeline
