#include "coordinator/group/classic_group.h"

#include <algorithm>

// The two rounds of a classic group's rebalance.

namespace beck::coordinator {

using namespace protocol;

void ClassicGroup::rebalance(Effects& effects) {
  const State earlier = std::exchange(state_, State::preparing);
  if (earlier == State::empty) {
    initial_delay_until_ms_ = effects.steady_ms + rebalance_timeout_ms();
    set_deadline(phase_deadline_ms_, limits_.initial_rebalance_delay_ms, effects);
  } else if (earlier != State::preparing) {
    for (auto& [id, member] : members_) {
      member.is_pending_sync = false;
      if (earlier == State::completing) {
        member.assignment.clear();
      }
      if (member.syncing) {
        effects.reply(member.syncing,
                      SyncGroupResponse{.error_code = ErrorCode::rebalance_in_progress});
        keep_alive(member, effects);
      }
    }
    set_deadline(phase_deadline_ms_, rebalance_timeout_ms(), effects);
  }
  complete_join_if_all_joined(effects);
}

void ClassicGroup::abandon_rebalance(Effects& effects) {
  for (auto& [id, member] : members_) {
    effects.reply(member.joining, join_refusal(ErrorCode::rebalance_in_progress, id));
    effects.reply(member.syncing,
                  SyncGroupResponse{.error_code = ErrorCode::rebalance_in_progress});
  }
  pending_members_.clear();
  initial_delay_until_ms_.reset();
  phase_deadline_ms_ = INT64_MAX;
}

void ClassicGroup::complete_join_if_all_joined(Effects& effects) {
  const auto has_joined = [](const auto& entry) { return static_cast<bool>(entry.second.joining); };
  if (state_ == State::preparing && !initial_delay_until_ms_ && pending_members_.empty() &&
      std::ranges::all_of(members_, has_joined)) {
    complete_join(effects);
  }
}

void ClassicGroup::on_phase_timeout(Effects& effects) {
  phase_deadline_ms_ = INT64_MAX;
  if (state_ != State::preparing) {
    const size_t count = members_.size();
    remove_members_if([](const Member& member) { return member.is_pending_sync; }, effects);
    if (members_.size() < count) {
      rebalance(effects);
    }
    return;
  }
  // Members of a new group tend to start together, so wait again for as long as more arrive.
  const int64_t time_left_ms = initial_delay_until_ms_.value_or(0) - effects.steady_ms;
  if (std::exchange(new_member_added_, false) && time_left_ms > 0) {
    set_deadline(phase_deadline_ms_, std::min(limits_.initial_rebalance_delay_ms, time_left_ms),
                 effects);
    return;
  }
  complete_join(effects);
}

void ClassicGroup::complete_join(Effects& effects) {
  initial_delay_until_ms_.reset();
  phase_deadline_ms_ = INT64_MAX;
  // A static member keeps its place until its session ends, even if it misses a rebalance.
  remove_members_if([](const Member& member) { return !member.joining && !member.instance_id; },
                    effects);
  if (members_.empty()) {
    ++generation_;
    protocol_.reset();
    state_ = State::empty;
    effects.records.push_back(encode_change(GroupChange{id_, to_value(effects.wall_ms)}));
    return;
  }
  set_deadline(phase_deadline_ms_, std::max<int64_t>(rebalance_timeout_ms(), 1), effects);
  if (const auto leader = members_.find(leader_);
      leader == members_.end() || !leader->second.joining) {
    const auto heir = std::ranges::find_if(
        members_, [](const auto& entry) { return static_cast<bool>(entry.second.joining); });
    if (heir == members_.end()) {
      return;
    }
    leader_ = heir->first;
  }
  ++generation_;
  protocol_ = choose_protocol();
  state_ = State::completing;
  for (auto& [id, member] : members_) {
    effects.reply(member.joining, join_response(member));
    member.is_new = false;
    member.is_pending_sync = true;
    keep_alive(member, effects);
  }
}

void ClassicGroup::sync(const SyncGroupRequest& request, Responder<SyncGroupResponse> responder,
                        Effects& effects) {
  ErrorCode code =
      check_sender({id_, request.generation_id, request.member_id, request.group_instance_id});
  if (code == ErrorCode::none &&
      (request.protocol_type.value_or(protocol_type_) != protocol_type_ ||
       (request.protocol_name && request.protocol_name != protocol_))) {
    code = ErrorCode::inconsistent_group_protocol;
  } else if (code == ErrorCode::none && state_ == State::preparing) {
    code = ErrorCode::rebalance_in_progress;
  }
  if (code != ErrorCode::none) {
    effects.reply(responder, SyncGroupResponse{.error_code = code});
    return;
  }
  Member& member = members_.at(request.member_id);
  member.is_pending_sync = false;
  if (state_ == State::stable) {
    effects.reply(responder, SyncGroupResponse{.protocol_type = protocol_type_,
                                               .protocol_name = protocol_,
                                               .assignment = member.assignment});
    return;
  }
  effects.reply(member.syncing, SyncGroupResponse{.error_code = ErrorCode::rebalance_in_progress});
  member.syncing = std::move(responder);
  if (member.id == leader_) {
    assign(request, effects);
  }
}

void ClassicGroup::assign(const SyncGroupRequest& request, Effects& effects) {
  std::map<std::string_view, ByteView> assignments;
  for (const auto& each : request.assignments) {
    assignments[each.member_id] = each.assignment;
  }
  GroupMetadataValue value = to_value(effects.wall_ms);
  for (auto& stored : value.members) {
    stored.assignment = assignments[stored.member_id];
    if (Member& member = members_.at(stored.member_id); member.syncing) {
      effects.reply(member.syncing, SyncGroupResponse{.protocol_type = protocol_type_,
                                                      .protocol_name = protocol_,
                                                      .assignment = stored.assignment});
      keep_alive(member, effects);
    }
  }
  effects.records.push_back(encode_change(GroupChange{id_, std::move(value)}));
}

std::string ClassicGroup::choose_protocol() const {
  // Each member votes for its favourite among those that all support; the leader breaks a tie.
  const auto leader = members_.find(leader_);
  std::vector<std::pair<std::string_view, int>> votes;
  for (const auto& offered :
       (leader != members_.end() ? leader : members_.begin())->second.protocols) {
    if (is_supported_by_all(offered.name)) {
      votes.emplace_back(offered.name, 0);
    }
  }
  BECK_INVARIANT(!votes.empty());
  using Vote = decltype(votes)::value_type;
  for (const auto& [id, member] : members_) {
    for (const auto& offered : member.protocols) {
      if (const auto vote = std::ranges::find(votes, offered.name, &Vote::first);
          vote != votes.end()) {
        ++vote->second;
        break;
      }
    }
  }
  return std::string(std::ranges::max_element(votes, {}, &Vote::second)->first);
}

int64_t ClassicGroup::rebalance_timeout_ms() const {
  int64_t longest = 0;
  for (const auto& [id, member] : members_) {
    longest = std::max<int64_t>(longest, member.rebalance_timeout_ms);
  }
  return longest;
}

} // namespace beck::coordinator
