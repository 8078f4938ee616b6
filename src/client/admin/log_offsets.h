#pragma once

#include "client/admin/leaders.h"

namespace beck::client {

using Offsets = std::map<TopicPartition, Offset>;

struct ListedOffsets {
  /// An offset is unset if no record is as late as the time that was asked for.
  Offsets offsets;
  PartitionFailures failures;
};

/// Asks each partition's leader, following it if it moves. `query` is a time, or one of
/// protocol::offset_query. With read_committed, a partition ends at its last stable offset.
ListedOffsets list_offsets(Admin& admin, const Partitions& partitions, int64_t query,
                           int8_t isolation = protocol::isolation::read_uncommitted);

/// The same, but fails if any partition does.
Result<Offsets> list_all_offsets(Admin& admin, const Partitions& partitions, int64_t query,
                                 int8_t isolation = protocol::isolation::read_uncommitted);

/// Asks each leader in `topics` once, and leaves out the partitions that fail. For a figure that is
/// not worth holding a command up for.
Offsets peek_offsets(Admin& admin, const Topics& topics, const Partitions& partitions,
                     int64_t query);

/// A topic's partitions in a request that is being filled in the order of topics.
template <class Topic> auto& partitions_under(std::vector<Topic>& topics, const std::string& name) {
  if (topics.empty() || topics.back().name != name) {
    topics.push_back({.name = name});
  }
  return topics.back().partitions;
}

} // namespace beck::client
