#include "coordinator/group/group_shard.h"

#include "base/text.h"
#include "coordinator/group/group_room.h"

#include <algorithm>

namespace beck::coordinator {

using namespace protocol;

namespace {

/// No group with members has this id, so it is free for the shard's own timer.
constexpr std::string_view expiry_timer;

bool passes(const std::vector<std::string>& filter, std::string_view value) {
  return filter.empty() || std::ranges::any_of(filter, [&](const std::string& wanted) {
           return to_lower(trim(wanted)) == to_lower(value);
         });
}

} // namespace

GroupShard::Group* GroupShard::find(const std::string& id) {
  const auto found = groups_.find(id);
  return found != groups_.end() ? &found->second : nullptr;
}

GroupShard::Group& GroupShard::find_or_add(const std::string& id) {
  return groups_.try_emplace(id, id, limits_).first->second;
}

Status GroupShard::apply(ByteView key, std::optional<ByteView> value) {
  BECK_ASSIGN(Change change, decode_change(key, value));
  if (auto* offset = std::get_if<OffsetChange>(&change)) {
    if (offset->value) {
      Group& group = find_or_add(offset->group);
      group.offsets[offset->partition] = *std::move(offset->value);
      group.pending.supersede(offset->partition);
    } else if (Group* group = find(offset->group)) {
      group->offsets.erase(offset->partition);
      group->pending.remove(offset->partition);
    }
  } else if (const auto* members = std::get_if<GroupChange>(&change)) {
    // Kafka also writes a tombstone when a group changes its protocol, and keeps its offsets then.
    Group& group = find_or_add(members->group);
    group.members.apply(members->value.value_or(GroupMetadataValue()));
    if (!members->value && group.offsets.empty() && group.pending.is_empty() && !group.modern) {
      groups_.erase(members->group);
    }
  } else {
    return apply_assigned(key, value);
  }
  return {};
}

Status GroupShard::apply_pending(ProducerId producer, ByteView key, std::optional<ByteView> value) {
  BECK_ASSIGN(Change change, decode_change(key, value));
  auto* offset = std::get_if<OffsetChange>(&change);
  if (offset == nullptr || !offset->value) {
    return apply(key, value);
  }
  find_or_add(offset->group).pending.add(producer, offset->partition, *std::move(offset->value));
  transactions_[producer].insert(offset->group);
  return {};
}

void GroupShard::end_transaction(ProducerId producer, bool commits) {
  const auto ended = transactions_.extract(producer);
  if (!ended) {
    return;
  }
  for (const std::string& id : ended.mapped()) {
    if (Group* group = find(id)) {
      group->pending.end(producer, commits, group->offsets);
    }
  }
}

void GroupShard::on_unloaded(const Error& error) {
  for (auto& [id, group] : groups_) {
    group.members.fail_waiting(error);
  }
}

void GroupShard::on_loaded(Effects& effects) {
  for (auto& [id, group] : groups_) {
    group.members.resume(effects);
    if (group.modern) {
      group.modern->resume(effects);
    }
  }
  schedule_expiry(effects);
}

void GroupShard::schedule_expiry(Effects& effects) const {
  effects.wake_by(std::string(expiry_timer),
                  effects.steady_ms + std::min(limits_.offsets_check_interval_ms, INT64_MAX / 4));
}

void GroupShard::on_timer(const std::string& key, Effects& effects) {
  if (key == expiry_timer) {
    for (const auto& [id, group] : groups_) {
      expire(id, group, effects);
    }
    schedule_expiry(effects);
  } else if (Group* group = find(key); group != nullptr && group->modern) {
    group->modern->on_timer(effects);
    downgrade_if_due(key, effects);
  } else if (group != nullptr) {
    group->members.on_timer(effects);
  }
}

void GroupShard::join(const JoinContext& join_context, Responder<JoinGroupResponse> responder,
                      Effects& effects) {
  const JoinGroupRequest& request = join_context.request;
  const Group* group = find(request.group_id);
  ErrorCode code = ErrorCode::none;
  if (request.group_id.empty()) {
    code = ErrorCode::invalid_group_id;
  } else if (request.session_timeout_ms < limits_.min_session_timeout_ms ||
             request.session_timeout_ms > limits_.max_session_timeout_ms) {
    code = ErrorCode::invalid_session_timeout;
  } else if (group != nullptr &&
             (group->share() != nullptr || (group->streams() != nullptr && !group->is_empty()))) {
    code = ErrorCode::inconsistent_group_protocol;
  } else if (!request.member_id.empty() && group == nullptr) {
    code = ErrorCode::unknown_member_id;
  } else if (group == nullptr) {
    code = check_room_for_group(groups_.size()).code();
  }
  if (code != ErrorCode::none) {
    effects.reply(responder, join_refusal(code, request.member_id));
    return;
  }
  if (group != nullptr && group->modern && !group->is_empty()) {
    effects.reply(responder, group->consumer()->join(join_context, effects));
    downgrade_if_due(request.group_id, effects);
    return;
  }
  if (group != nullptr && group->modern) {
    write(group->modern->tombstones(), effects);
  }
  find_or_add(request.group_id).members.join(join_context, std::move(responder), effects);
}

void GroupShard::sync(const SyncGroupRequest& request, Responder<SyncGroupResponse> responder,
                      Effects& effects) {
  if (Group* group = find(request.group_id); group != nullptr && group->consumer() != nullptr) {
    effects.reply(responder, group->consumer()->sync(request, effects));
  } else if (group != nullptr) {
    group->members.sync(request, std::move(responder), effects);
  } else {
    effects.reply(responder, SyncGroupResponse{.error_code = ErrorCode::unknown_member_id});
  }
}

ErrorCode GroupShard::heartbeat(const HeartbeatRequest& request, Effects& effects) {
  Group* group = find(request.group_id);
  if (group != nullptr && group->consumer() != nullptr) {
    return group->consumer()->heartbeat(request, effects);
  }
  return group != nullptr ? group->members.heartbeat(request, effects)
                          : ErrorCode::unknown_member_id;
}

LeaveGroupResponse GroupShard::leave(const LeaveGroupRequest& request, Effects& effects) {
  // In a group that does not exist every member is unknown.
  ClassicGroup absent(request.group_id, limits_);
  Group* group = find(request.group_id);
  if (group != nullptr && group->consumer() != nullptr) {
    auto outcomes = group->consumer()->leave(request.members, effects);
    downgrade_if_due(request.group_id, effects);
    return {.members = std::move(outcomes)};
  }
  return {.members = (group != nullptr ? group->members : absent).leave(request.members, effects)};
}

Result<DescribeGroupsResponse::DescribedGroup> GroupShard::describe(const std::string& id) const {
  const auto found = groups_.find(id);
  if (found == groups_.end() || found->second.modern) {
    // Kafka's consumer-groups script prints these words on standard output.
    constexpr size_t max_quoted = 2000;
    return failure(ErrorCode::group_id_not_found, "Group {} {}.", id.substr(0, max_quoted),
                   found == groups_.end() ? "not found" : "is not a classic group");
  }
  return found->second.members.describe();
}

std::vector<ListGroupsResponse::ListedGroup>
GroupShard::list(const ListGroupsRequest& request) const {
  std::vector<ListGroupsResponse::ListedGroup> listed;
  for (const auto& [id, group] : groups_) {
    const AssignedGroup* modern = group.modern.get();
    const std::string state(modern != nullptr ? modern->state_name() : group.members.state_name());
    const std::string type(modern != nullptr ? modern->kind_name() : "classic");
    // Kafka's filter knows this state only by the second name.
    const bool is_in_state = passes(request.states_filter, state) ||
                             (state == "NotReady" && passes(request.states_filter, "not_ready"));
    if (passes(request.types_filter, type) && is_in_state) {
      listed.push_back({id, modern != nullptr ? type : group.members.protocol_type(), state, type});
    }
  }
  return listed;
}

Result<PartitionSet> GroupShard::delete_group(const std::string& id, Effects& effects) {
  const Group* group = find(id);
  if (group == nullptr || !group->is_empty()) {
    return Error{group == nullptr ? ErrorCode::group_id_not_found : ErrorCode::non_empty_group};
  }
  if (ShareGroup* share = group->share()) {
    std::set<Uuid> ids;
    const StatePartitionMetadata& topics = share->topics();
    for (const auto* some : {&topics.initializing, &topics.initialized, &topics.deleting}) {
      for (const auto& [topic_id, topic] : *some) {
        ids.insert(topic_id);
      }
    }
    if (auto partitions = share->begin_deleting(ids, effects);
        !partitions || !partitions->empty()) {
      return partitions;
    }
  }
  for (const auto& [partition, offset] : group->offsets) {
    effects.records.push_back(encode_change(OffsetChange{id, partition}));
  }
  for (const TopicPartition& partition : group->pending.partitions()) {
    if (!group->offsets.contains(partition)) {
      effects.records.push_back(encode_change(OffsetChange{id, partition}));
    }
  }
  std::ranges::move(tombstones_of(id, *group), std::back_inserter(effects.records));
  return PartitionSet();
}

} // namespace beck::coordinator
