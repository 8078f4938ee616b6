#include "coordinator/group/group_room.h"
#include "coordinator/group/group_shard.h"
#include "protocol/constants.h"

// Committed offsets: storing, reading, deleting and expiring them.

namespace beck::coordinator {

using namespace protocol;

namespace {

constexpr Version reports_unknown_group_since = 9;

/// An offset belongs to the topic that had the name when it was committed, if that is known.
bool may_be_of(const OffsetCommitValue& offset, Uuid topic_id) {
  return !offset.topic_id.is_set() || !topic_id.is_set() || offset.topic_id == topic_id;
}

/// When it cannot be told what consumers read, every topic counts.
bool is_in_use(bool is_empty, const std::optional<std::set<std::string>>& subscribed,
               const std::string& topic) {
  return subscribed ? subscribed->contains(topic) : !is_empty;
}

} // namespace

ErrorCode GroupShard::validate_offset_commit(const OffsetCommitRequest& request, Version version,
                                             Effects& effects) {
  const int32_t generation = request.generation_id_or_member_epoch;
  Group* group = find(request.group_id);
  if (group == nullptr) {
    const ErrorCode unknown = version >= reports_unknown_group_since
                                  ? ErrorCode::group_id_not_found
                                  : ErrorCode::illegal_generation;
    return generation < 0 ? ErrorCode::none : unknown;
  }
  if (group->modern) {
    return group->modern->validate_offset_commit(request, version);
  }
  return group->members.validate_offset_commit(
      {request.group_id, generation, request.member_id, request.group_instance_id}, effects);
}

Result<OffsetCommitResponse> GroupShard::commit(const OffsetCommitRequest& request, Version version,
                                                Effects& effects) {
  if (const ErrorCode code = validate_offset_commit(request, version, effects);
      code != ErrorCode::none) {
    return Error{code};
  }
  return store_offsets(request, effects);
}

Result<OffsetCommitResponse> GroupShard::commit_in_transaction(const OffsetCommitRequest& request,
                                                               Effects& effects) {
  const Group* group = find(request.group_id);
  if (group != nullptr && group->share() != nullptr) {
    return Error{ErrorCode::group_id_not_found};
  }
  // A producer need not say whose offsets these are, and older ones cannot.
  const bool is_anonymous = request.generation_id_or_member_epoch < 0 &&
                            request.member_id.empty() && !request.group_instance_id;
  const ErrorCode code =
      is_anonymous ? ErrorCode::none
                   : validate_offset_commit(request, OffsetCommitRequest::schema.newest, effects);
  if (code == ErrorCode::stale_member_epoch || code == ErrorCode::group_id_not_found) {
    return Error{ErrorCode::illegal_generation};
  }
  // Whoever gets the partitions next waits for these offsets, so a rebalance is no obstacle.
  if (code != ErrorCode::none && code != ErrorCode::rebalance_in_progress) {
    return Error{code};
  }
  return store_offsets(request, effects);
}

Result<OffsetCommitResponse> GroupShard::store_offsets(const OffsetCommitRequest& request,
                                                       Effects& effects) const {
  if (!groups_.contains(request.group_id)) {
    BECK_TRY(check_room_for_group(groups_.size()));
  }
  const int64_t lifetime_ms = std::min(request.retention_time_ms, INT64_MAX / 2);
  effects.is_revocable = effects.records.empty();
  OffsetCommitResponse response;
  size_t total_bytes = 0;
  for (const auto& topic : request.topics) {
    auto& outcomes = response.topics.emplace_back().partitions;
    for (const auto& partition : topic.partitions) {
      const OffsetCommitValue offset{partition.committed_offset,
                                     partition.committed_leader_epoch,
                                     partition.committed_metadata.value_or(""),
                                     effects.wall_ms,
                                     lifetime_ms == -1 ? -1 : effects.wall_ms + lifetime_ms,
                                     topic.topic_id};
      if (std::ssize(offset.metadata) > limits_.max_offset_metadata_bytes) {
        outcomes.push_back({partition.partition_index, ErrorCode::offset_metadata_too_large});
        continue;
      }
      outcomes.push_back({partition.partition_index});
      effects.records.push_back(encode_change(
          OffsetChange{request.group_id, {topic.name, partition.partition_index}, offset}));
      total_bytes += effects.records.back().size();
      if (total_bytes > max_atomic_bytes) {
        effects.records.clear();
        return Error{ErrorCode::invalid_commit_offset_size};
      }
    }
  }
  return response;
}

ErrorCode GroupShard::validate_offset_fetch(const OffsetFetchRequest::Group& request) const {
  const auto group = groups_.find(request.group_id);
  return group != groups_.end() && group->second.modern
             ? group->second.modern->validate_offset_fetch(request.member_id, request.member_epoch)
             : ErrorCode::none;
}

GroupShard::FetchedOffsets GroupShard::fetch(const OffsetFetchRequest::Group& request,
                                             bool requires_stable) const {
  const decltype(Group::offsets) none;
  const auto group = groups_.find(request.group_id);
  const auto& offsets = group != groups_.end() ? group->second.offsets : none;
  const auto fetched = [&](const TopicPartition& name, const OffsetCommitValue& offset) {
    using Answer = OffsetFetchResponse::Partitions;
    return requires_stable && group != groups_.end() && group->second.pending.has(name)
               ? Answer{name.partition, Offset(), LeaderEpoch(), "",
                        ErrorCode::unstable_offset_commit}
               : Answer{name.partition, offset.offset, offset.leader_epoch, offset.metadata};
  };
  FetchedOffsets topics;
  if (!request.topics) {
    for (const auto& [name, offset] : offsets) {
      if (topics.empty() || topics.back().name != name.topic) {
        topics.push_back({name.topic});
      }
      topics.back().partitions.push_back(fetched(name, offset));
    }
    return topics;
  }
  const OffsetCommitValue absent{.offset = Offset()};
  // A stored offset is given once, or a small request could ask for an endless answer.
  std::set<const OffsetCommitValue*> given;
  for (const auto& topic : *request.topics) {
    topics.push_back({topic.name, topic.topic_id});
    for (const int32_t index : topic.partition_indexes) {
      const auto found = offsets.find({topic.name, index});
      const bool is_known = found != offsets.end() && may_be_of(found->second, topic.topic_id);
      if (!is_known || given.insert(&found->second).second) {
        topics.back().partitions.push_back(
            fetched({topic.name, index}, is_known ? found->second : absent));
      }
    }
  }
  return topics;
}

Result<OffsetDeleteResponse> GroupShard::delete_offsets(const OffsetDeleteRequest& request,
                                                        Effects& effects) {
  const Group* group = find(request.group_id);
  if (group == nullptr || group->share() != nullptr) {
    return Error{ErrorCode::group_id_not_found};
  }
  const ClassicGroup& members = group->members;
  if (members.state() != ClassicGroup::State::empty &&
      members.protocol_type() != consumer_protocol_type) {
    return Error{ErrorCode::non_empty_group};
  }
  const auto subscribed = group->subscribed_topics();
  OffsetDeleteResponse response;
  std::set<TopicPartition> deleted;
  for (const auto& topic : request.topics) {
    const bool is_kept = is_in_use(group->is_empty(), subscribed, topic.name);
    auto& outcomes = response.topics.emplace_back().partitions;
    for (const auto& [index] : topic.partitions) {
      outcomes.push_back({index, is_kept ? ErrorCode::group_subscribed_to_topic : ErrorCode::none});
      const TopicPartition name{topic.name, index};
      if (!is_kept && (group->offsets.contains(name) || group->pending.has(name)) &&
          deleted.insert(name).second) {
        effects.records.push_back(encode_change(OffsetChange{request.group_id, name}));
      }
    }
  }
  return response;
}

void GroupShard::forget_topics(const std::map<std::string, Uuid>& topics, Effects& effects) {
  std::set<Uuid> ids;
  for (const auto& [name, topic_id] : topics) {
    ids.insert(topic_id);
  }
  for (const auto& [id, group] : groups_) {
    if (ShareGroup* share = group.share()) {
      share->finish_deleting(ids, effects);
    }
    for (const auto& [name, offset] : group.offsets) {
      const auto deleted = topics.find(name.topic);
      if (deleted != topics.end() && may_be_of(offset, deleted->second)) {
        effects.records.push_back(encode_change(OffsetChange{id, name}));
      }
    }
    for (const TopicPartition& name : group.pending.partitions()) {
      if (topics.contains(name.topic) && !group.offsets.contains(name)) {
        effects.records.push_back(encode_change(OffsetChange{id, name}));
      }
    }
  }
}

void GroupShard::expire(const std::string& id, const Group& group, Effects& effects) const {
  const ClassicGroup& members = group.members;
  const bool is_empty = group.is_empty();
  const bool is_rebalancing =
      !is_empty && !group.modern && members.state() != ClassicGroup::State::stable;
  if (ShareGroup* share = group.share()) {
    share->finish_deleting(share->deleted_topics(effects.cluster->image()), effects);
    return;
  }
  if (is_rebalancing) {
    return;
  }
  // Offsets outlive a classic group's last member by the retention time (KIP-211). Those that no
  // member reads, and those of other groups, outlive their commit by it.
  const bool counts_from_rest = is_empty && !members.protocol_type().empty();
  const auto subscribed = group.subscribed_topics();
  size_t expired = 0;
  for (const auto& [name, offset] : group.offsets) {
    const int64_t since_ms = counts_from_rest && members.state_timestamp_ms() >= 0
                                 ? members.state_timestamp_ms()
                                 : offset.commit_timestamp;
    const bool is_due = offset.expire_timestamp != -1
                            ? effects.wall_ms >= offset.expire_timestamp
                            : effects.wall_ms - limits_.offsets_retention_ms >= since_ms;
    // Its topic went while no broker had this shard.
    const bool is_orphan =
        offset.topic_id.is_set() && effects.cluster->image().find_topic(offset.topic_id) == nullptr;
    if (!group.pending.has(name) &&
        (is_orphan || (is_due && !is_in_use(is_empty, subscribed, name.topic)))) {
      effects.records.push_back(encode_change(OffsetChange{id, name}));
      ++expired;
    }
  }
  if (expired == group.offsets.size() && group.pending.is_empty() && is_empty &&
      members.is_unused()) {
    std::ranges::move(tombstones_of(id, group), std::back_inserter(effects.records));
  }
}

} // namespace beck::coordinator
