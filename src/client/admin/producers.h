#pragma once

#include "client/admin/leaders.h"
#include "protocol/api/describe_producers.h"

// What partitions know of their producers, and transactions that only they know of (KIP-664).

namespace beck::client {

using ActiveProducer = protocol::DescribeProducersResponse::Producer;
/// Each partition's are in the order of their ids.
using ActiveProducers = std::map<TopicPartition, std::vector<ActiveProducer>>;

/// Asks `broker`, or if that is unset each partition's leader. It fails if any partition does.
Result<ActiveProducers> describe_producers(Admin& admin, const Partitions& partitions,
                                           NodeId broker = NodeId());

/// Those whose open transaction no coordinator is going to end in that partition. One that has
/// written since `cutoff_ms` is left out, since its transaction may be ending just now.
Result<ActiveProducers> find_hanging_transactions(Admin& admin, const Partitions& partitions,
                                                  NodeId broker, int64_t cutoff_ms);

/// Has the leader write an abort marker with the producer's id and epochs. No coordinator is told.
Status abort_transaction(Admin& admin, const TopicPartition& partition,
                         const ActiveProducer& producer);

} // namespace beck::client
