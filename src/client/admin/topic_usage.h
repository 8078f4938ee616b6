#pragma once

#include "client/admin/log_ranges.h"

namespace beck::client {

/// A figure is missing unless the leaders of all the topic's partitions have told theirs.
struct TopicUsage {
  OffsetCount offsets;
  /// Of the leaders' replicas, so one copy of each partition.
  std::optional<int64_t> bytes;
};

struct TopicUsages {
  /// An entry for each topic.
  std::map<std::string, TopicUsage> topics;
  /// Why some leader gave no sizes, if so.
  Status size_failure;
};

/// Three requests to each leader, however many topics there are. A leader that does not answer
/// costs a few seconds.
TopicUsages measure_topics(Admin& admin, const Topics& topics);

} // namespace beck::client
