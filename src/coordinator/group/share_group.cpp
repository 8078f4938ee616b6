#include "coordinator/group/share_group.h"

#include "base/text.h"

namespace beck::coordinator {

using namespace protocol;

namespace {

constexpr int64_t initializing_patience_ms = 5000;

bool has(const StatePartitionMetadata::Topics& topics, const PartitionId& partition) {
  const auto found = topics.find(partition.topic);
  return found != topics.end() && found->second.partitions.contains(partition.index);
}

} // namespace

void ShareGroup::apply(ModernChange change) {
  if (auto* topics = std::get_if<std::optional<StatePartitionMetadata>>(&change.value)) {
    topics_ = std::move(*topics).value_or(StatePartitionMetadata());
    forget_image();
  } else {
    ModernGroup::apply(std::move(change));
  }
}

std::vector<int32_t> ShareGroup::assignable(const metadata::Topic& topic) const {
  const auto found = topics_.initialized.find(topic.id);
  if (found == topics_.initialized.end()) {
    return {};
  }
  return {found->second.partitions.begin(), found->second.partitions.end()};
}

void ShareGroup::run_assignor(const Assignable& topics, std::span<Subscriber> members,
                              const Effects&) const {
  assign_shares(topics, members);
}

Status ShareGroup::check(const ShareGroupHeartbeatRequest& request) {
  constexpr ErrorCode invalid = ErrorCode::invalid_request;
  if (trim(request.member_id).empty() || trim(request.group_id).empty() ||
      (request.rack_id && trim(*request.rack_id).empty())) {
    return failure(invalid, "the ids of the group, member and rack cannot be empty");
  }
  const auto& topics = request.subscribed_topic_names;
  if (request.member_epoch == joining_epoch && (!topics || topics->empty())) {
    return failure(invalid, "a member joins with at least one topic");
  }
  BECK_TRY(check_topic_names(topics));
  return request.member_epoch >= leaving_epoch
             ? Status()
             : failure(invalid, "a member cannot have the epoch {}", request.member_epoch);
}

Result<ShareGroupHeartbeatResponse> ShareGroup::heartbeat(const ShareGroupHeartbeatRequest& request,
                                                          const RequestOrigin& sender,
                                                          Effects& effects) {
  const std::string& id = request.member_id;
  const int32_t epoch = request.member_epoch;
  BECK_TRY(epoch == leaving_epoch ? Status() : check_room(members_, id, effects));
  const auto known = members_.find(id);
  if (epoch != joining_epoch && known == members_.end()) {
    return failure(ErrorCode::unknown_member_id, "the group has no such member");
  }
  if (epoch == leaving_epoch) {
    remove_member(id, effects);
    raise_epoch(true, effects);
    return ShareGroupHeartbeatResponse{.member_id = id, .member_epoch = epoch};
  }
  if (epoch != joining_epoch && epoch != known->second.current.epoch &&
      epoch != known->second.current.previous_epoch) {
    return failure(ErrorCode::fenced_member_epoch,
                   "the member is at epoch {}, not {}; it must join again",
                   known->second.current.epoch, epoch);
  }

  MemberMetadata profile = known != members_.end() ? known->second.profile : MemberMetadata();
  profile.rack_id = request.rack_id ? request.rack_id : profile.rack_id;
  profile.client_id = sender.client_id;
  profile.client_host = sender.client_host;
  if (const auto& names = request.subscribed_topic_names) {
    profile.topics = {names->begin(), names->end()};
  }
  const bool has_resubscribed = admit(id, std::move(profile), effects);

  const Member& member = members_.at(id);
  bool must_tell = request.subscribed_topic_names.has_value();
  if (has_resubscribed || member.current.epoch != target_epoch_.epoch) {
    CurrentAssignment next{target_epoch_.epoch, member.current.epoch,
                           CurrentAssignment::State::stable,
                           at_epoch(effective_target_of(member, effects.cluster->image()), 0)};
    must_tell |= next.assigned != member.current.assigned;
    write(id, std::move(next), effects);
  }
  ShareGroupHeartbeatResponse response{
      .member_id = id,
      .member_epoch = member.current.epoch,
      .heartbeat_interval_ms = static_cast<int32_t>(limits(effects).heartbeat_interval_ms)};
  if (must_tell) {
    response.assignment = {by_topic(to_set(member.current.assigned))};
  }
  return response;
}

ShareGroupDescribeResponse::DescribedGroup
ShareGroup::describe(const metadata::ClusterImage& image) const {
  ShareGroupDescribeResponse::DescribedGroup group{.group_id = id_,
                                                   .group_state = std::string(state_name()),
                                                   .group_epoch = epoch_.epoch,
                                                   .assignment_epoch = target_epoch_.epoch,
                                                   .assignor_name = "simple"};
  for (const auto& [id, member] : members_) {
    const MemberMetadata& profile = member.profile;
    group.members.push_back({id,
                             profile.rack_id,
                             member.current.epoch,
                             profile.client_id,
                             profile.client_host,
                             {profile.topics.begin(), profile.topics.end()},
                             with_names(to_set(member.current.assigned), image)});
  }
  return group;
}

Status ShareGroup::check_is_empty() const {
  return is_empty() ? Status() : failure(ErrorCode::non_empty_group, "the group is not empty");
}

Initialization ShareGroup::begin(std::map<PartitionId, Offset> start_offsets, Effects& effects) {
  StatePartitionMetadata topics = topics_;
  for (const auto& [partition, offset] : start_offsets) {
    StatePartitionMetadata::Topic& topic = topics.initializing[partition.topic];
    topic.name = effects.cluster->image().find_topic(partition.topic)->name;
    topic.partitions.insert(partition.index);
    topics.deleting.erase(partition.topic);
  }
  write("", std::move(topics), effects);
  retry_initializing_ms_ = effects.steady_ms + initializing_patience_ms;
  return {std::move(start_offsets), epoch_.epoch};
}

Initialization ShareGroup::begin_initializing(Effects& effects) {
  const bool is_retrying = effects.steady_ms >= retry_initializing_ms_;
  std::map<PartitionId, Offset> missing;
  for (const std::string& name : subscribed_topics()) {
    const metadata::Topic* topic = effects.cluster->image().topics.find(name);
    const auto ready =
        topic != nullptr ? topics_.initialized.find(topic->id) : topics_.initialized.end();
    if (topic == nullptr || (ready != topics_.initialized.end() &&
                             ready->second.partitions.size() == topic->partitions.size())) {
      continue;
    }
    for (PartitionId each{topic->id, 0}; each.index < std::ssize(topic->partitions); ++each.index) {
      if (!has(topics_.initialized, each) && (is_retrying || !has(topics_.initializing, each))) {
        // All that is in a partition added since the group met the topic is new. Kafka starts by
        // share.auto.offset.reset there too, and so skips its first records.
        missing[each] = ready != topics_.initialized.end() ? Offset(0) : Offset();
      }
    }
  }
  return missing.empty() ? Initialization() : begin(std::move(missing), effects);
}

Result<Initialization> ShareGroup::begin_resetting(std::map<PartitionId, Offset> start_offsets,
                                                   Effects& effects) {
  BECK_TRY(check_is_empty());
  std::erase_if(start_offsets, [&](const auto& each) { return !effects.cluster->has(each.first); });
  return begin(std::move(start_offsets), effects);
}

void ShareGroup::finish_initializing(const Initialization& done, Effects& effects) {
  StatePartitionMetadata topics = topics_;
  for (const auto& [partition, offset] : done.start_offsets) {
    // One that is no longer awaited has been deleted meanwhile.
    if (!has(topics.initializing, partition)) {
      continue;
    }
    StatePartitionMetadata::Topic& awaited = topics.initializing[partition.topic];
    topics.initialized[partition.topic].name = awaited.name;
    topics.initialized[partition.topic].partitions.insert(
        awaited.partitions.extract(partition.index));
    if (awaited.partitions.empty()) {
      topics.initializing.erase(partition.topic);
    }
  }
  write("", std::move(topics), effects);
}

Result<PartitionSet> ShareGroup::begin_deleting(const std::set<Uuid>& topics, Effects& effects) {
  BECK_TRY(check_is_empty());
  StatePartitionMetadata after = topics_;
  PartitionSet partitions;
  for (const Uuid id : topics) {
    const size_t mentions =
        after.initializing.erase(id) + after.initialized.erase(id) + after.deleting.erase(id);
    if (const metadata::Topic* topic = effects.cluster->image().find_topic(id);
        topic != nullptr && mentions > 0) {
      after.deleting[id].name = topic->name;
      for (int32_t index = 0; index < std::ssize(topic->partitions); ++index) {
        partitions.insert({id, index});
      }
    }
  }
  write("", std::move(after), effects);
  return partitions;
}

std::set<Uuid> ShareGroup::deleted_topics(const metadata::ClusterImage& image) const {
  std::set<Uuid> deleted;
  for (const auto* some : {&topics_.initializing, &topics_.initialized, &topics_.deleting}) {
    for (const auto& [id, topic] : *some) {
      if (image.find_topic(id) == nullptr) {
        deleted.insert(id);
      }
    }
  }
  return deleted;
}

void ShareGroup::finish_deleting(const std::set<Uuid>& topics, Effects& effects) {
  StatePartitionMetadata after = topics_;
  size_t count = 0;
  for (const Uuid id : topics) {
    count += after.deleting.erase(id);
    if (effects.cluster->image().find_topic(id) == nullptr) {
      count += after.initializing.erase(id) + after.initialized.erase(id);
    }
  }
  if (count > 0) {
    write("", std::move(after), effects);
  }
}

} // namespace beck::coordinator
