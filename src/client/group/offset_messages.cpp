#include "client/group/offset_messages.h"

#include "client/cluster.h"

namespace beck::client {
namespace {

template <class Topics>
Result<Positions> positions_in(const Topics& topics, ErrorCode group_error) {
  if (group_error != ErrorCode::none) {
    return broker_error(group_error, "the coordinator refused");
  }
  Positions positions;
  for (const auto& topic : topics) {
    for (const auto& partition : topic.partitions) {
      const TopicPartition name{topic.name, partition.partition_index};
      if (partition.error_code == ErrorCode::unstable_offset_commit) {
        return failure(partition.error_code,
                       "an open transaction holds the offset in {} ({}); see 'beck transactions'",
                       name, error_name(partition.error_code));
      }
      if (partition.error_code != ErrorCode::none) {
        return broker_error(partition.error_code, to_string(name));
      }
      positions[name] = {partition.committed_offset, partition.committed_leader_epoch};
    }
  }
  return positions;
}

} // namespace

protocol::OffsetFetchRequest offset_fetch_request(const std::string& group,
                                                  const PartitionSet& partitions) {
  protocol::OffsetFetchRequest request{
      .group_id = group, .groups = {{.group_id = group}}, .require_stable = true};
  auto& old_layout = *request.topics;
  auto& new_layout = *request.groups[0].topics;
  for (const auto& [topic, partition] : partitions) {
    if (old_layout.empty() || old_layout.back().name != topic) {
      old_layout.push_back({topic});
      new_layout.push_back({topic});
    }
    old_layout.back().partition_indexes.push_back(partition);
    new_layout.back().partition_indexes.push_back(partition);
  }
  return request;
}

Result<Positions> committed_positions(const protocol::OffsetFetchResponse& response) {
  return response.groups.empty()
             ? positions_in(response.topics, response.error_code)
             : positions_in(response.groups[0].topics, response.groups[0].error_code);
}

protocol::OffsetCommitRequest
offset_commit_request(const ConsumerSettings& settings, const GroupProtocol& member,
                      const Positions& positions,
                      const std::map<TopicPartition, PartitionHandle>& fetched) {
  protocol::OffsetCommitRequest request{.group_id = settings.group_id,
                                        .generation_id_or_member_epoch = member.generation(),
                                        .member_id = member.member_id(),
                                        .group_instance_id = settings.group_instance_id};
  for (const auto& [name, position] : positions) {
    if (request.topics.empty() || request.topics.back().name != name.topic) {
      request.topics.push_back({name.topic});
    }
    request.topics.back().partitions.push_back({name.partition, position.offset, position.epoch});
    if (const Uuid id = fetched.at(name)->topic_id; id.is_set()) {
      request.topics.back().topic_id = id;
    }
  }
  return request;
}

protocol::Version newest_version_for(const protocol::OffsetCommitRequest& request) {
  constexpr protocol::Version by_id_version = offsets_by_name_version + 1;
  const auto has_id = [](const auto& topic) { return topic.topic_id.is_set(); };
  return std::ranges::all_of(request.topics, has_id) ? by_id_version : offsets_by_name_version;
}

ErrorCode commit_error(const protocol::OffsetCommitResponse& response) {
  for (const auto& topic : response.topics) {
    for (const auto& partition : topic.partitions) {
      if (partition.error_code != ErrorCode::none &&
          partition.error_code != ErrorCode::unknown_topic_or_partition &&
          partition.error_code != ErrorCode::unknown_topic_id) {
        return partition.error_code;
      }
    }
  }
  return ErrorCode::none;
}

} // namespace beck::client
