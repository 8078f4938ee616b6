#include "config/member_limit.h"
#include "coordinator/group/classic_group.h"

#include <algorithm>

// Who may join a classic group, and whether that takes a rebalance.

namespace beck::coordinator {

using namespace protocol;

namespace {

/// A new member's client may have given up on its first join, which no heartbeat would reveal.
constexpr int64_t new_member_timeout_ms = 300'000;
constexpr Version requires_member_id_since = 4;
constexpr Version can_skip_assignment_since = 9;

std::string new_member_id(const JoinContext& join_context) {
  constexpr size_t max_prefix_bytes = 32'000;
  const std::string prefix =
      join_context.request.group_instance_id.value_or(join_context.client_id);
  return prefix.substr(0, max_prefix_bytes) + '-' + Uuid::random().to_hex_string();
}

bool is_same(const JoinGroupRequest::Protocol& left, const JoinGroupRequest::Protocol& right) {
  return left.name == right.name && left.metadata == right.metadata;
}

} // namespace

JoinGroupResponse join_refusal(ErrorCode code, std::string member_id) {
  return {.error_code = code, .protocol_name = std::nullopt, .member_id = std::move(member_id)};
}

void ClassicGroup::join(const JoinContext& join_context, Responder<JoinGroupResponse> responder,
                        Effects& effects) {
  const std::string& member_id = join_context.request.member_id;
  if (!has_room_for(member_id)) {
    effects.reply(responder, join_refusal(ErrorCode::group_max_size_reached, ""));
    pending_members_.erase(member_id);
    remove_member(member_id, effects);
    complete_join_if_all_joined(effects);
  } else if (!shares_a_protocol(join_context.request)) {
    effects.reply(responder, join_refusal(ErrorCode::inconsistent_group_protocol, member_id));
  } else if (member_id.empty()) {
    join_unknown(join_context, std::move(responder), effects);
  } else if (!join_context.request.group_instance_id && pending_members_.erase(member_id) > 0) {
    add_member(member_id, join_context, std::move(responder), effects);
  } else {
    join_known(join_context, std::move(responder), effects);
  }
}

bool ClassicGroup::has_room_for(const std::string& member_id) const {
  const int64_t most = config::members_allowed_by(limits_.max_members);
  // Ids that were handed out and are still to be used cost memory too.
  if (member_id.empty() &&
      std::ssize(pending_members_) >= std::max(most, config::default_max_members)) {
    return false;
  }
  const auto found = members_.find(member_id);
  if (state_ == State::empty || std::ssize(members_) < most) {
    return true;
  }
  if (state_ != State::preparing) {
    return found != members_.end();
  }
  // Places go to those who rejoin first, so that a group over the limit shrinks.
  const auto is_joining = [](const auto& entry) { return static_cast<bool>(entry.second.joining); };
  return (found != members_.end() && is_joining(*found)) ||
         std::ranges::count_if(members_, is_joining) < most;
}

bool ClassicGroup::is_supported_by_all(std::string_view protocol_name) const {
  return std::ranges::all_of(
      members_, [&](const auto& entry) { return entry.second.metadata_for(protocol_name); });
}

bool ClassicGroup::shares_a_protocol(const JoinGroupRequest& request) const {
  const bool has_right_type = state_ == State::empty ? !request.protocol_type.empty()
                                                     : request.protocol_type == protocol_type_;
  return has_right_type && std::ranges::any_of(request.protocols, [&](const auto& offered) {
           return is_supported_by_all(offered.name);
         });
}

void ClassicGroup::join_unknown(const JoinContext& join_context,
                                Responder<JoinGroupResponse> responder, Effects& effects) {
  const std::string member_id = new_member_id(join_context);
  const InstanceId& instance_id = join_context.request.group_instance_id;
  if (instance_id && member_by_instance_.contains(*instance_id)) {
    replace_static_member(std::string(member_by_instance_[*instance_id]), member_id, join_context,
                          std::move(responder), effects);
  } else if (!instance_id && join_context.version >= requires_member_id_since) {
    set_deadline(pending_members_[member_id], join_context.request.session_timeout_ms, effects);
    effects.reply(responder, join_refusal(ErrorCode::member_id_required, member_id));
  } else {
    add_member(member_id, join_context, std::move(responder), effects);
  }
}

void ClassicGroup::join_known(const JoinContext& join_context,
                              Responder<JoinGroupResponse> responder, Effects& effects) {
  const JoinGroupRequest& request = join_context.request;
  if (const ErrorCode code = check_member(request.member_id, request.group_instance_id);
      code != ErrorCode::none) {
    effects.reply(responder, join_refusal(code, request.member_id));
    return;
  }
  // A member with no news has only missed its answer. A leader of a stable group rejoins to have
  // the partitions dealt again, as when a topic has grown.
  Member& member = members_.at(request.member_id);
  const bool is_unchanged = std::ranges::equal(member.protocols, request.protocols, is_same);
  if (is_unchanged &&
      (state_ == State::completing || (state_ == State::stable && member.id != leader_))) {
    effects.reply(responder, join_response(member));
    return;
  }
  park(member, join_context, std::move(responder), effects);
  rebalance(effects);
}

void ClassicGroup::add_member(const std::string& member_id, const JoinContext& join_context,
                              Responder<JoinGroupResponse> responder, Effects& effects) {
  if (members_.empty()) {
    protocol_type_ = join_context.request.protocol_type;
    leader_ = member_id;
  }
  Member& member = members_[member_id] = {.id = member_id,
                                          .instance_id = join_context.request.group_instance_id,
                                          .client_id = join_context.client_id,
                                          .client_host = join_context.client_host,
                                          .is_new = true};
  if (member.instance_id) {
    member_by_instance_[*member.instance_id] = member_id;
  }
  new_member_added_ = state_ == State::preparing;
  park(member, join_context, std::move(responder), effects);
  set_deadline(member.deadline_ms, new_member_timeout_ms, effects);
  rebalance(effects);
}

void ClassicGroup::replace_static_member(const std::string& old_id, const std::string& new_id,
                                         const JoinContext& join_context,
                                         Responder<JoinGroupResponse> responder, Effects& effects) {
  Member& member = members_[new_id] = std::move(members_.at(old_id));
  members_.erase(old_id);
  effects.reply(member.joining, join_refusal(ErrorCode::fenced_instance_id, old_id));
  effects.reply(member.syncing, SyncGroupResponse{.error_code = ErrorCode::fenced_instance_id});
  member.id = member_by_instance_[member.instance_id.value_or("")] = new_id;
  member.is_new = false;
  const bool leads = leader_ == old_id;
  leader_ = leads ? new_id : leader_;
  park(member, join_context, std::move(responder), effects);
  keep_alive(member, effects);
  if (state_ != State::stable || protocol_ != choose_protocol()) {
    rebalance(effects);
    return;
  }

  // It takes its predecessor's partitions with no rebalance (KIP-345). A leader must not assign
  // again: a newer client is told so, and an older one is left to think that it does not lead.
  JoinGroupResponse response = join_response(member);
  response.skip_assignment = leads && join_context.version >= can_skip_assignment_since;
  if (leads && !response.skip_assignment) {
    response.leader = old_id;
    response.members.clear();
  }
  effects.records.push_back(encode_change(GroupChange{id_, to_value(state_timestamp_ms_)}));
  effects.reply(member.joining, std::move(response));
}

void ClassicGroup::park(Member& member, const JoinContext& join_context,
                        Responder<JoinGroupResponse> responder, Effects& effects) {
  // An earlier join from the same member is on a connection that it has given up on.
  effects.reply(member.joining, join_refusal(ErrorCode::rebalance_in_progress, member.id));
  member.joining = std::move(responder);
  member.protocols = join_context.request.protocols;
  member.session_timeout_ms = join_context.request.session_timeout_ms;
  member.rebalance_timeout_ms = join_context.version == 0
                                    ? join_context.request.session_timeout_ms
                                    : join_context.request.rebalance_timeout_ms;
}

JoinGroupResponse ClassicGroup::join_response(const Member& member) const {
  JoinGroupResponse response{.generation_id = generation_,
                             .protocol_type = protocol_type_,
                             .protocol_name = protocol_,
                             .leader = leader_,
                             .member_id = member.id};
  if (member.id == leader_) {
    for (auto& stored : to_value(0).members) {
      response.members.push_back({std::move(stored.member_id), std::move(stored.group_instance_id),
                                  std::move(stored.subscription)});
    }
  }
  return response;
}

} // namespace beck::coordinator
