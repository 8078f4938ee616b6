#include "coordinator/group/classic_group.h"

#include "protocol/api/consumer_protocol.h"
#include "protocol/codec.h"
#include "protocol/constants.h"

#include <algorithm>

// A classic group's members: their record, their sessions and their leaving.

namespace beck::coordinator {

using namespace protocol;

const Bytes* ClassicGroup::Member::metadata_for(std::string_view protocol_name) const {
  const auto found = std::ranges::find(protocols, protocol_name, &JoinGroupRequest::Protocol::name);
  return found != protocols.end() ? &found->metadata : nullptr;
}

std::string_view ClassicGroup::state_name() const {
  constexpr std::string_view names[] = {"Empty", "PreparingRebalance", "CompletingRebalance",
                                        "Stable"};
  return names[static_cast<size_t>(state_)];
}

std::optional<std::set<std::string>> ClassicGroup::subscribed_topics() const {
  if (protocol_type_ != consumer_protocol_type) {
    return std::nullopt;
  }
  std::set<std::string> topics;
  for (const auto& [id, member] : members_) {
    // Every version starts as the first one does, and that part is all that is needed.
    const Bytes* metadata = protocol_ ? member.metadata_for(*protocol_) : nullptr;
    if (metadata == nullptr || metadata->size() < sizeof(Version)) {
      return std::nullopt;
    }
    const auto subscription =
        decode<ConsumerProtocolSubscription>(ByteView(*metadata).substr(sizeof(Version)), 0);
    if (!subscription) {
      return std::nullopt;
    }
    topics.insert(subscription->topics.begin(), subscription->topics.end());
  }
  return topics;
}

DescribeGroupsResponse::DescribedGroup ClassicGroup::describe() const {
  const bool is_stable = state_ == State::stable;
  DescribeGroupsResponse::DescribedGroup group{.group_id = id_,
                                               .group_state = std::string(state_name()),
                                               .protocol_type = protocol_type_,
                                               .protocol_data =
                                                   is_stable ? protocol_.value_or("") : ""};
  for (const auto& [id, member] : members_) {
    const Bytes* metadata = is_stable ? member.metadata_for(group.protocol_data) : nullptr;
    group.members.push_back({id, member.instance_id, member.client_id, member.client_host,
                             metadata != nullptr ? *metadata : Bytes(), member.assignment});
  }
  return group;
}

GroupMetadataValue ClassicGroup::to_value(int64_t wall_ms) const {
  GroupMetadataValue value{protocol_type_, generation_, protocol_,
                           leader_.empty() ? std::nullopt : std::optional(leader_), wall_ms};
  for (const auto& [id, member] : members_) {
    const Bytes* metadata = member.metadata_for(protocol_.value_or(""));
    value.members.push_back({id, member.instance_id, member.client_id, member.client_host,
                             member.rebalance_timeout_ms, member.session_timeout_ms,
                             metadata != nullptr ? *metadata : Bytes(), member.assignment});
  }
  return value;
}

void ClassicGroup::apply(const GroupMetadataValue& value) {
  state_ = value.members.empty() ? State::empty : State::stable;
  generation_ = value.generation;
  protocol_type_ = value.protocol_type;
  protocol_ = value.protocol;
  leader_ = value.leader.value_or("");
  state_timestamp_ms_ = value.current_state_timestamp;

  // A member that is here already keeps what the record does not hold, such as its deadline.
  std::map<std::string, Member> earlier = std::exchange(members_, {});
  member_by_instance_.clear();
  for (const auto& stored : value.members) {
    Member& member = members_[stored.member_id] = std::move(earlier[stored.member_id]);
    member.id = stored.member_id;
    member.instance_id = stored.group_instance_id;
    member.client_id = stored.client_id;
    member.client_host = stored.client_host;
    member.session_timeout_ms = stored.session_timeout;
    member.rebalance_timeout_ms =
        stored.rebalance_timeout == -1 ? stored.session_timeout : stored.rebalance_timeout;
    member.assignment = stored.assignment;
    const Bytes* metadata = member.metadata_for(protocol_.value_or(""));
    if (metadata == nullptr || *metadata != stored.subscription) {
      member.protocols = {{protocol_.value_or(""), stored.subscription}};
    }
    if (member.instance_id) {
      member_by_instance_[*member.instance_id] = member.id;
    }
  }
}

void ClassicGroup::fail_waiting(const Error& error) {
  for (auto& [id, member] : members_) {
    member.joining.fail(error);
    member.syncing.fail(error);
  }
}

void ClassicGroup::resume(Effects& effects) {
  for (auto& [id, member] : members_) {
    keep_alive(member, effects);
  }
  if (std::ssize(members_) > limits_.max_members) {
    rebalance(effects);
  }
}

void ClassicGroup::set_deadline(int64_t& deadline_ms, int64_t delay_ms, Effects& effects) {
  deadline_ms = effects.steady_ms + delay_ms;
  effects.wake_by(id_, deadline_ms);
}

void ClassicGroup::keep_alive(Member& member, Effects& effects) {
  set_deadline(member.deadline_ms, member.session_timeout_ms, effects);
}

void ClassicGroup::on_timer(Effects& effects) {
  const int64_t now_ms = effects.steady_ms;
  std::erase_if(pending_members_, [&](const auto& promise) { return promise.second <= now_ms; });
  std::vector<std::string> silent;
  for (const auto& [id, member] : members_) {
    if (member.can_expire() && member.deadline_ms <= now_ms) {
      silent.push_back(id);
    }
  }
  for (const std::string& id : silent) {
    remove_member(id, effects);
  }
  if (silent.empty()) {
    complete_join_if_all_joined(effects);
  } else {
    rebalance(effects);
  }
  if (phase_deadline_ms_ <= now_ms) {
    on_phase_timeout(effects);
  }

  int64_t next_ms = phase_deadline_ms_;
  for (const auto& [id, deadline_ms] : pending_members_) {
    next_ms = std::min(next_ms, deadline_ms);
  }
  for (const auto& [id, member] : members_) {
    next_ms = member.can_expire() ? std::min(next_ms, member.deadline_ms) : next_ms;
  }
  if (next_ms != INT64_MAX) {
    effects.wake_by(id_, next_ms);
  }
}

ErrorCode ClassicGroup::check_member(const std::string& member_id,
                                     const InstanceId& instance_id) const {
  if (instance_id) {
    const auto found = member_by_instance_.find(*instance_id);
    if (found == member_by_instance_.end()) {
      return ErrorCode::unknown_member_id;
    }
    if (found->second != member_id) {
      return ErrorCode::fenced_instance_id;
    }
  }
  return members_.contains(member_id) ? ErrorCode::none : ErrorCode::unknown_member_id;
}

ErrorCode ClassicGroup::check_sender(const HeartbeatRequest& sender) const {
  const ErrorCode code = check_member(sender.member_id, sender.group_instance_id);
  return code == ErrorCode::none && sender.generation_id != generation_
             ? ErrorCode::illegal_generation
             : code;
}

ErrorCode ClassicGroup::heartbeat(const HeartbeatRequest& request, Effects& effects) {
  if (const ErrorCode code = check_sender(request); code != ErrorCode::none) {
    return code;
  }
  keep_alive(members_.at(request.member_id), effects);
  return state_ == State::preparing ? ErrorCode::rebalance_in_progress : ErrorCode::none;
}

ErrorCode ClassicGroup::validate_offset_commit(const HeartbeatRequest& sender, Effects& effects) {
  // Tools, and consumers that assign their own partitions, commit with no generation.
  if (sender.generation_id < 0 && state_ == State::empty) {
    return ErrorCode::none;
  }
  if (const ErrorCode code = check_sender(sender); code != ErrorCode::none) {
    return code;
  }
  // Members commit as they give their partitions up, but not before they know their new ones.
  if (state_ == State::completing) {
    return ErrorCode::rebalance_in_progress;
  }
  keep_alive(members_.at(sender.member_id), effects);
  return ErrorCode::none;
}

std::vector<LeaveGroupResponse::MemberResponse>
ClassicGroup::leave(const std::vector<LeaveGroupRequest::MemberIdentity>& leavers,
                    Effects& effects) {
  std::vector<LeaveGroupResponse::MemberResponse> outcomes;
  bool has_changed = false;
  for (const auto& leaver : leavers) {
    outcomes.push_back({leaver.member_id, leaver.group_instance_id, leave_one(leaver, effects)});
    has_changed |= outcomes.back().error_code == ErrorCode::none;
  }
  if (has_changed && state_ != State::empty) {
    rebalance(effects);
  }
  return outcomes;
}

ErrorCode ClassicGroup::leave_one(const LeaveGroupRequest::MemberIdentity& leaver,
                                  Effects& effects) {
  if (pending_members_.erase(leaver.member_id) > 0) {
    return ErrorCode::none;
  }
  // An administrator removes a static member by its instance id alone.
  std::string member_id = leaver.member_id;
  if (member_id.empty() && leaver.group_instance_id) {
    const auto found = member_by_instance_.find(*leaver.group_instance_id);
    member_id = found != member_by_instance_.end() ? found->second : "";
  }
  const ErrorCode code = check_member(member_id, leaver.group_instance_id);
  if (code == ErrorCode::none) {
    remove_member(member_id, effects);
  }
  return code;
}

void ClassicGroup::remove_member(const std::string& member_id, Effects& effects) {
  auto removed = members_.extract(member_id);
  if (!removed) {
    return;
  }
  Member& member = removed.mapped();
  effects.reply(member.joining, join_refusal(ErrorCode::unknown_member_id, ""));
  effects.reply(member.syncing, SyncGroupResponse{.error_code = ErrorCode::unknown_member_id});
  if (member.instance_id) {
    member_by_instance_.erase(*member.instance_id);
  }
  if (leader_ == member.id) {
    leader_ = members_.empty() ? "" : members_.begin()->first;
  }
}

void ClassicGroup::remove_members_if(bool (*is_removed)(const Member&), Effects& effects) {
  for (auto each = members_.begin(); each != members_.end();) {
    if (const Member& member = (each++)->second; is_removed(member)) {
      remove_member(std::string(member.id), effects);
    }
  }
}

} // namespace beck::coordinator
