#pragma once

#include "base/callback.h"
#include "metadata/cluster_image.h"
#include "protocol/api/describe_topic_partitions.h"
#include "protocol/api/metadata.h"

// Topics in the answers to Metadata and DescribeTopicPartitions, for a running broker and for the
// offline tools.

namespace beck::metadata {

/// What of a partition depends on who asks, and on which brokers are live.
struct Availability {
  /// Unset if the client cannot reach one.
  NodeId leader;
  std::vector<NodeId> offline_replicas;
};
using AvailabilityOf = Callback<Availability(const PartitionState&)>;

protocol::MetadataResponse::Topic describe_topic(const Topic& topic,
                                                 const AvailabilityOf& availability_of);

/// The partitions from `first`, and `most` of them at most.
std::vector<protocol::DescribeTopicPartitionsResponse::Partition>
describe_partitions(const Topic& topic, int32_t first, int64_t most,
                    const AvailabilityOf& availability_of);

} // namespace beck::metadata
