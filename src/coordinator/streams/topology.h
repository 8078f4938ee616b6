#pragma once

#include "coordinator/streams/tasks.h"
#include "metadata/cluster_image.h"
#include "protocol/api/create_topics.h"
#include "protocol/api/streams_group_heartbeat.h"

// What an application's topology comes to on a cluster: its tasks, and its internal topics.

namespace beck::coordinator {

using Topology = protocol::StreamsTopology;
using Condition = protocol::StreamsGroupHeartbeatResponse::Condition;

/// With these, all the tasks of a group fit in the record of one member.
constexpr int64_t max_tasks = 50'000;
constexpr size_t max_subtopologies = 1000;
constexpr size_t max_subtopology_id_bytes = 100;

struct TopologyLayout {
  /// Why no task can be assigned yet.
  std::optional<Condition> obstacle;
  /// These are empty if the obstacle is any but missing internal topics.
  Workloads workloads;
  std::map<std::string, int32_t> internal_partition_counts;
  std::vector<protocol::CreateTopicsRequest::CreatableTopic> missing_topics;
};

/// What can be checked without the cluster. Fails with STREAMS_INVALID_TOPOLOGY.
Status check_topology(const Topology& topology);
/// As a group keeps it: with its subtopologies in the order in which Kafka visits them, since the
/// size of a repartition topic can depend on that.
Topology in_order(Topology topology);

/// The source and repartition topics that it reads, each once.
std::vector<std::string> inputs_of(const Topology::Subtopology& subtopology);
/// Changes when a topic that the layout depends on comes, goes or grows.
int64_t hash_topics_of(const Topology& topology, const metadata::ClusterImage& image);

/// For a topology that has passed check_topology(). Fails with STREAMS_INVALID_TOPOLOGY.
Result<TopologyLayout> lay_out(const Topology& topology, const metadata::ClusterImage& image);

} // namespace beck::coordinator
