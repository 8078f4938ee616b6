#include "coordinator/streams/streams_group.h"

// What a streams group tells of itself: to administrators, and to members that route queries.

namespace beck::coordinator {

using namespace protocol;

namespace {

using TopicPartitions = StreamsGroup::Answer::TopicPartitions;

std::vector<std::string> sorted(std::vector<std::string> names) {
  std::ranges::sort(names);
  return names;
}

/// With the partition counts that a layout gives them, if there is one.
std::vector<Topology::TopicInfo> sized(std::vector<Topology::TopicInfo> topics,
                                       const TopologyLayout* layout) {
  std::ranges::sort(topics, {}, &Topology::TopicInfo::name);
  for (Topology::TopicInfo& topic : topics) {
    topic.partitions =
        layout != nullptr ? layout->internal_partition_counts.at(topic.name) : topic.partitions;
  }
  return topics;
}

std::vector<TopicPartitions> partitions_of(const std::vector<TaskIds>& tasks,
                                           const Topology& topology,
                                           const metadata::ClusterImage& image) {
  std::vector<TopicPartitions> topics;
  for (const auto& [id, partitions] : tasks) {
    const auto subtopology =
        std::ranges::find(topology.subtopologies, id, &Topology::Subtopology::subtopology_id);
    if (subtopology == topology.subtopologies.end()) {
      continue;
    }
    for (const std::string& name : inputs_of(*subtopology)) {
      // An input may be narrower than its subtopology, or deleted.
      const metadata::Topic* topic = image.topics.find(name);
      const int64_t count = topic != nullptr ? std::ssize(topic->partitions) : 0;
      topics.push_back({name, {partitions.begin(), std::ranges::lower_bound(partitions, count)}});
    }
  }
  return topics;
}

} // namespace

std::vector<StreamsGroup::Answer::EndpointToPartitions>
StreamsGroup::endpoints(const metadata::ClusterImage& image) const {
  // Kafka lists each member, though Java's client keeps only the last entry of an endpoint, and so
  // overlooks all but one thread of a process.
  std::map<std::pair<std::string, uint16_t>, AssignedTasks> by_endpoint;
  for (const auto& [id, member] : members_) {
    if (const auto& endpoint = member.profile.user_endpoint) {
      by_endpoint[{endpoint->host, endpoint->port}].merge(to_set(member.current.assigned));
    }
  }
  std::vector<Answer::EndpointToPartitions> all;
  for (const auto& [endpoint, duties] : by_endpoint) {
    const TasksByRole tasks = by_role(duties);
    all.push_back({{endpoint.first, endpoint.second},
                   partitions_of(tasks.active_tasks, *topology_, image),
                   partitions_of(tasks.standby_tasks, *topology_, image)});
  }
  return all;
}

StreamsGroup::Description StreamsGroup::describe() const {
  Description group{.group_id = id_,
                    .group_state = std::string(state_name()),
                    .group_epoch = epoch_.epoch,
                    .assignment_epoch = target_epoch_.epoch};
  const TopologyLayout* layout = configured_topology_ && !configured_topology_->layout.obstacle
                                     ? &configured_topology_->layout
                                     : nullptr;
  const Topology topology = topology_.value_or(Topology());
  std::vector<StreamsGroupDescribeResponse::Subtopology> subtopologies;
  subtopologies.reserve(topology.subtopologies.size());
  for (const Topology::Subtopology& each : topology.subtopologies) {
    subtopologies.push_back({each.subtopology_id, sorted(each.source_topics),
                             sorted(each.repartition_sink_topics),
                             sized(each.state_changelog_topics, layout),
                             sized(each.repartition_source_topics, layout)});
  }
  std::ranges::sort(subtopologies, {}, &StreamsGroupDescribeResponse::Subtopology::subtopology_id);
  group.topology = {topology.epoch, std::move(subtopologies)};
  for (const auto& [id, member] : members_) {
    const StreamsMemberMetadata& profile = member.profile;
    group.members.push_back({.member_id = id,
                             .member_epoch = member.current.epoch,
                             .instance_id = profile.instance_id,
                             .rack_id = profile.rack_id,
                             .client_id = profile.client_id,
                             .client_host = profile.client_host,
                             .topology_epoch = profile.topology_epoch,
                             .process_id = profile.process_id,
                             .user_endpoint = profile.user_endpoint,
                             .client_tags = profile.client_tags,
                             .assignment = by_role(to_set(member.current.assigned)),
                             .target_assignment = by_role(member.target)});
  }
  return group;
}

} // namespace beck::coordinator
