#include "coordinator/group/group_shard.h"

#include "base/text.h"

#include <algorithm>

namespace beck::coordinator {

using namespace protocol;

namespace {

/// No group with members has this id, so it is free for the shard's own timer.
constexpr std::string_view expiry_timer;
constexpr std::string_view group_type = "classic";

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
      find_or_add(offset->group).offsets[offset->partition] = *std::move(offset->value);
    } else if (Group* group = find(offset->group)) {
      group->offsets.erase(offset->partition);
    }
  } else if (const auto* members = std::get_if<GroupChange>(&change)) {
    // Kafka also writes a tombstone when a group changes its protocol, and keeps its offsets then.
    Group& group = find_or_add(members->group);
    group.members.apply(members->value.value_or(GroupMetadataValue()));
    if (!members->value && group.offsets.empty()) {
      groups_.erase(members->group);
    }
  }
  return {};
}

void GroupShard::on_loaded(Effects& effects) {
  for (auto& [id, group] : groups_) {
    group.members.resume(effects);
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
  } else if (Group* group = find(key)) {
    group->members.on_timer(effects);
  }
}

void GroupShard::join(const Joiner& joiner, Responder<JoinGroupResponse> responder,
                      Effects& effects) {
  const JoinGroupRequest& request = joiner.request;
  ErrorCode code = ErrorCode::none;
  if (request.group_id.empty()) {
    code = ErrorCode::invalid_group_id;
  } else if (request.session_timeout_ms < limits_.min_session_timeout_ms ||
             request.session_timeout_ms > limits_.max_session_timeout_ms) {
    code = ErrorCode::invalid_session_timeout;
  } else if (!request.member_id.empty() && find(request.group_id) == nullptr) {
    code = ErrorCode::unknown_member_id;
  }
  if (code != ErrorCode::none) {
    effects.reply(responder, join_refusal(code, request.member_id));
    return;
  }
  find_or_add(request.group_id).members.join(joiner, std::move(responder), effects);
}

void GroupShard::sync(const SyncGroupRequest& request, Responder<SyncGroupResponse> responder,
                      Effects& effects) {
  if (Group* group = find(request.group_id)) {
    group->members.sync(request, std::move(responder), effects);
  } else {
    effects.reply(responder, SyncGroupResponse{.error_code = ErrorCode::unknown_member_id});
  }
}

ErrorCode GroupShard::heartbeat(const HeartbeatRequest& request, Effects& effects) {
  Group* group = find(request.group_id);
  return group != nullptr ? group->members.heartbeat(request, effects)
                          : ErrorCode::unknown_member_id;
}

LeaveGroupResponse GroupShard::leave(const LeaveGroupRequest& request, Effects& effects) {
  // In a group that does not exist every member is unknown.
  ClassicGroup absent(request.group_id, limits_);
  Group* group = find(request.group_id);
  return {.members = (group != nullptr ? group->members : absent).leave(request.members, effects)};
}

Result<DescribeGroupsResponse::DescribedGroup> GroupShard::describe(const std::string& id) const {
  const auto found = groups_.find(id);
  if (found == groups_.end()) {
    // Kafka's consumer-groups script prints these words on standard output.
    constexpr size_t max_quoted = 2000;
    return failure(ErrorCode::group_id_not_found, "Group {} not found.", id.substr(0, max_quoted));
  }
  return found->second.members.describe();
}

std::vector<ListGroupsResponse::ListedGroup>
GroupShard::list(const ListGroupsRequest& request) const {
  std::vector<ListGroupsResponse::ListedGroup> listed;
  for (const auto& [id, group] : groups_) {
    const std::string_view state = group.members.state_name();
    if (passes(request.types_filter, group_type) && passes(request.states_filter, state)) {
      listed.push_back(
          {id, group.members.protocol_type(), std::string(state), std::string(group_type)});
    }
  }
  return listed;
}

ErrorCode GroupShard::delete_group(const std::string& id, Effects& effects) {
  const Group* group = find(id);
  if (group == nullptr) {
    return ErrorCode::group_id_not_found;
  }
  if (group->members.state() != ClassicGroup::State::empty) {
    return ErrorCode::non_empty_group;
  }
  for (const auto& [partition, offset] : group->offsets) {
    effects.records.push_back(encode_change(OffsetChange{id, partition}));
  }
  effects.records.push_back(encode_change(GroupChange{id}));
  return ErrorCode::none;
}

} // namespace beck::coordinator
