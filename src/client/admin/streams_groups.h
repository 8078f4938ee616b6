#pragma once

#include "client/admin/group_offsets.h"
#include "protocol/api/streams_topology.h"

namespace beck::client {

constexpr std::string_view streams_group_states[] = {"Stable",    "Dead",        "Empty",
                                                     "Assigning", "Reconciling", "NotReady"};

/// A member's `assignment` holds the partitions that its active tasks read.
struct StreamsGroupDescription : GroupDescription {
  struct Thread {
    std::string process;
    protocol::TasksByRole tasks;
    protocol::TasksByRole target_tasks;
  };

  /// By member.
  std::map<std::string, Thread> threads;
  int32_t topology_epoch = 0;
  std::set<std::string> source_topics;
  /// The repartition and changelog topics, apart from sources that serve as their own changelog.
  std::set<std::string> internal_topics;
};

/// Fails with GROUP_ID_NOT_FOUND if there is no such group, and with INCONSISTENT_GROUP_PROTOCOL
/// if it is a consumer group.
Result<StreamsGroupDescription> describe_streams_group(Admin& admin, const std::string& group);

/// Whether Kafka Streams could have chosen this name for a topic of the application's own.
bool is_named_as_internal(std::string_view topic, const std::string& application);

} // namespace beck::client
