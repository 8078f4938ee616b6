#include "coordinator/group/consumer_group.h"
#include "protocol/api/consumer_protocol.h"
#include "protocol/codec.h"
#include "protocol/constants.h"

#include <algorithm>

// Classic members in a consumer group, and changing a live group from one protocol to the other.
// To such a member its epoch is its generation, and each step towards its target a rebalance.

namespace beck::coordinator {

using namespace protocol;

namespace {

constexpr Version classic_requires_member_id_since = 4;

PartitionSet with_ids(const auto& topics, const metadata::ClusterImage& image) {
  PartitionSet partitions;
  for (const auto& [name, indexes] : topics) {
    if (const metadata::Topic* topic = image.topics.find(name)) {
      for (const int32_t index : indexes) {
        partitions.insert({topic->id, index});
      }
    }
  }
  return partitions;
}

MemberMetadata classic_profile(const ConsumerProtocolSubscription& subscription,
                               const RequestOrigin& sender, int32_t session_timeout_ms,
                               const std::vector<JoinGroupRequest::Protocol>& protocols) {
  MemberMetadata::Classic classic{session_timeout_ms};
  for (const auto& [name, metadata] : protocols) {
    classic.supported_protocols.push_back({name, metadata});
  }
  return {.rack_id =
              subscription.rack_id.value_or("").empty() ? std::nullopt : subscription.rack_id,
          .client_id = sender.client_id,
          .client_host = sender.client_host,
          .topics = {subscription.topics.begin(), subscription.topics.end()},
          .classic = std::move(classic)};
}

/// In the version in which the member wrote its `subscription`.
Bytes encode_assignment(const PartitionSet& partitions, ByteView subscription,
                        const metadata::ClusterImage& image) {
  ConsumerProtocolAssignment assignment;
  for (auto& topic : with_names(partitions, image).topic_partitions) {
    assignment.assigned_partitions.push_back(
        {std::move(topic.topic_name), std::move(topic.partitions)});
  }
  return *encode_versioned(assignment,
                           std::clamp<Version>(ByteReader(subscription).read<Version>(), 0,
                                               ConsumerProtocolAssignment::schema.newest));
}

const Bytes* metadata_for(const MemberMetadata::Classic& classic,
                          const std::string& protocol_name) {
  const auto found = std::ranges::find(classic.supported_protocols, protocol_name,
                                       &ConsumerGroupMemberMetadataValue::ClassicProtocol::name);
  return found != classic.supported_protocols.end() ? &found->metadata : nullptr;
}

} // namespace

bool ConsumerGroup::is_shared_by_classic_members(const std::string& protocol_name) const {
  return std::ranges::all_of(members_, [&](const auto& each) {
    const auto& classic = each.second.profile.classic;
    return !classic || metadata_for(*classic, protocol_name) != nullptr;
  });
}

JoinGroupResponse ConsumerGroup::join(const JoinContext& join_context, Effects& effects) {
  const JoinGroupRequest& request = join_context.request;
  const config::GroupConfig& config = effects.cluster->config_of(id_);
  const bool is_unknown = request.member_id.empty();
  const std::string id = is_unknown ? Uuid::random().to_string() : request.member_id;
  if (const Status room = check_room(members_, id, effects); !room) {
    return join_refusal(room.code(), "");
  }
  const auto subscription = decode_versioned<ConsumerProtocolSubscription>(
      request.protocols.empty() ? "" : request.protocols.front().metadata);
  const auto is_shared = [&](const auto& offered) {
    return is_shared_by_classic_members(offered.name);
  };
  if ((!config.allows_upgrade && !config.allows_downgrade) ||
      request.protocol_type != consumer_protocol_type || !subscription ||
      std::ranges::none_of(request.protocols, is_shared)) {
    return join_refusal(ErrorCode::inconsistent_group_protocol, "");
  }
  if (is_unknown && !request.group_instance_id &&
      join_context.version >= classic_requires_member_id_since) {
    return join_refusal(ErrorCode::member_id_required, id);
  }
  if (is_unknown) {
    succeed(id, request.group_instance_id, effects);
  } else if (const auto known = find_member(id, request.group_instance_id);
             !known && request.group_instance_id) {
    return join_refusal(known.code(), "");
  }

  MemberMetadata profile =
      classic_profile(*subscription, {join_context.client_id, join_context.client_host},
                      request.session_timeout_ms, request.protocols);
  profile.instance_id = request.group_instance_id;
  profile.rebalance_timeout_ms =
      join_context.version == 0 ? request.session_timeout_ms : request.rebalance_timeout_ms;
  const bool has_resubscribed = admit(id, std::move(profile), effects);
  reconcile(id, with_ids(subscription->owned_partitions, effects.cluster->image()),
            has_resubscribed, effects);
  Member& member = members_.at(id);
  set_deadline(member.rebalance_deadline_ms, member.profile.rebalance_timeout_ms, effects);
  // Nobody is told that it leads, since the broker assigns.
  return {.generation_id = member.current.epoch,
          .protocol_type = request.protocol_type,
          .protocol_name = request.protocols.front().name,
          .member_id = id};
}

Result<ConsumerGroup::Member*> ConsumerGroup::find_classic_member(const HeartbeatRequest& sender) {
  BECK_ASSIGN(Member* const member, find_member(sender.member_id, sender.group_instance_id));
  if (!member->profile.classic || member->profile.classic->supported_protocols.empty()) {
    return Error{ErrorCode::unknown_member_id};
  }
  if (member->current.epoch != sender.generation_id) {
    return Error{ErrorCode::illegal_generation};
  }
  return member;
}

void ConsumerGroup::expect_rejoin(Member& member, Effects& effects) const {
  if (member.rebalance_deadline_ms == INT64_MAX) {
    set_deadline(member.rebalance_deadline_ms, member.profile.rebalance_timeout_ms, effects);
  }
}

SyncGroupResponse ConsumerGroup::sync(const SyncGroupRequest& request, Effects& effects) {
  const auto found = find_classic_member(
      {id_, request.generation_id, request.member_id, request.group_instance_id});
  if (!found) {
    return {.error_code = found.code()};
  }
  Member& member = **found;
  const auto& chosen = member.profile.classic->supported_protocols.front();
  if ((request.protocol_type && request.protocol_type != consumer_protocol_type) ||
      request.protocol_name.value_or(chosen.name) != chosen.name) {
    return {.error_code = ErrorCode::inconsistent_group_protocol};
  }
  if (target_epoch_.epoch > member.current.epoch &&
      member.current.state != MemberState::unrevoked) {
    expect_rejoin(member, effects);
    return {.error_code = ErrorCode::rebalance_in_progress};
  }
  member.rebalance_deadline_ms = INT64_MAX;
  keep_alive(member, effects);
  return {.protocol_type = request.protocol_type,
          .protocol_name = request.protocol_name,
          .assignment = encode_assignment(to_set(member.current.assigned), chosen.metadata,
                                          effects.cluster->image())};
}

ErrorCode ConsumerGroup::heartbeat(const HeartbeatRequest& request, Effects& effects) {
  const auto found = find_classic_member(request);
  if (!found) {
    return found.code();
  }
  Member& member = **found;
  // Its profile is the same, but there may be no other kind of member left to have targets made.
  admit(request.member_id, member.profile, effects);
  const CurrentAssignment& current = member.current;
  const bool must_wait = current.state == MemberState::unreleased &&
                         std::ranges::any_of(member.target, [&](const PartitionId& each) {
                           return held_.contains(each) && !current.assigned.contains(each);
                         });
  if (is_reconciled(member) || (must_wait && current.epoch == target_epoch_.epoch)) {
    return ErrorCode::none;
  }
  expect_rejoin(member, effects);
  return ErrorCode::rebalance_in_progress;
}

std::vector<LeaveGroupResponse::MemberResponse>
ConsumerGroup::leave(const std::vector<LeaveGroupRequest::MemberIdentity>& leavers,
                     Effects& effects) {
  std::vector<LeaveGroupResponse::MemberResponse> outcomes;
  const size_t count = members_.size();
  for (const auto& leaver : leavers) {
    // An administrator removes a static member by its instance id alone.
    const auto instance = member_by_instance_.find(leaver.group_instance_id.value_or(""));
    const std::string id = leaver.member_id.empty() && instance != member_by_instance_.end()
                               ? instance->second
                               : leaver.member_id;
    const ErrorCode code = find_member(id, leaver.group_instance_id).code();
    outcomes.push_back({leaver.member_id, leaver.group_instance_id, code});
    if (code == ErrorCode::none) {
      remove_member(id, effects);
    }
  }
  if (members_.size() < count) {
    raise_epoch(true, effects);
  }
  return outcomes;
}

Result<ConsumerGroup::Members> ConsumerGroup::convert(const ClassicGroup& classic,
                                                      const metadata::ClusterImage& image) {
  const auto refusal = [](std::string_view reason) {
    return failure(ErrorCode::group_id_not_found,
                   "the classic group cannot change its protocol, as {}", reason);
  };
  const GroupMetadataValue value = classic.to_value(0);
  if (value.protocol_type != consumer_protocol_type) {
    return refusal("its members are not consumers");
  }
  Members members;
  for (const auto& stored : value.members) {
    const auto& protocols = classic.protocols_of(stored.member_id);
    const auto subscription = decode_versioned<ConsumerProtocolSubscription>(
        stored.subscription.empty() ? protocols.front().metadata : stored.subscription);
    const auto assignment = stored.assignment.empty()
                                ? ConsumerProtocolAssignment()
                                : decode_versioned<ConsumerProtocolAssignment>(stored.assignment);
    if (!subscription || !assignment || !assignment->user_data.value_or("").empty()) {
      return refusal("it uses an assignor that beck cannot stand in for");
    }
    Member& member = members[stored.member_id];
    member.profile = classic_profile(*subscription, {stored.client_id, stored.client_host},
                                     stored.session_timeout, protocols);
    member.profile.instance_id = stored.group_instance_id;
    member.profile.rebalance_timeout_ms = stored.rebalance_timeout;
    member.target = with_ids(assignment->assigned_partitions, image);
    member.current = {value.generation, value.generation, MemberState::stable,
                      at_epoch(member.target, value.generation)};
  }
  return members;
}

void ConsumerGroup::adopt(Members members, bool were_settled, Effects& effects) {
  const int32_t generation = members.begin()->second.current.epoch;
  for (auto& [id, member] : members) {
    write(id, std::move(member.profile), effects);
    write(id, std::move(member.target), effects);
    write(id, std::move(member.current), effects);
  }
  // What members have in mid-rebalance need not cover the topics, so it is not for their hash.
  const int64_t hash = hash_topics(effects.cluster->image());
  write("", GroupEpoch{generation, were_settled ? hash : ~hash}, effects);
  write("", TargetEpoch{generation}, effects);
  resume(effects);
}

std::optional<GroupMetadataValue> ConsumerGroup::as_classic(const Effects& effects) const {
  if (members_.empty() || !std::ranges::all_of(members_, [](const auto& each) {
        return each.second.profile.classic.has_value();
      })) {
    return std::nullopt;
  }
  const auto& [leader_id, leader] = *members_.begin();
  const auto& offers = leader.profile.classic->supported_protocols;
  const auto chosen = std::ranges::find_if(
      offers, [&](const auto& each) { return is_shared_by_classic_members(each.name); });
  if (chosen == offers.end()) {
    return std::nullopt;
  }
  GroupMetadataValue value{std::string(consumer_protocol_type), target_epoch_.epoch, chosen->name,
                           leader_id, effects.wall_ms};
  for (const auto& [id, member] : members_) {
    const MemberMetadata& profile = member.profile;
    const Bytes& subscription = *metadata_for(*profile.classic, chosen->name);
    value.members.push_back({id, profile.instance_id, profile.client_id, profile.client_host,
                             profile.rebalance_timeout_ms, profile.classic->session_timeout_ms,
                             subscription,
                             encode_assignment(to_set(member.current.assigned), subscription,
                                               effects.cluster->image())});
  }
  return value;
}

} // namespace beck::coordinator
