#include "coordinator/group/consumer_group.h"

#include "base/text.h"

#include <algorithm>
#include <numeric>

namespace beck::coordinator {

using namespace protocol;

namespace {

/// A static member keeps its place while it restarts.
constexpr int32_t pausing_epoch = -2;
constexpr Version names_own_id_since = 1;

/// A field that is left out has not changed.
MemberMetadata updated(MemberMetadata profile, const ConsumerGroupHeartbeatRequest& request,
                       const RequestOrigin& sender) {
  profile.instance_id = request.instance_id ? request.instance_id : profile.instance_id;
  profile.rack_id = request.rack_id ? request.rack_id : profile.rack_id;
  profile.assignor = request.server_assignor ? request.server_assignor : profile.assignor;
  profile.pattern = request.subscribed_topic_regex.value_or(profile.pattern);
  if (const auto& names = request.subscribed_topic_names) {
    profile.topics = {names->begin(), names->end()};
  }
  if (request.rebalance_timeout_ms != -1) {
    profile.rebalance_timeout_ms = request.rebalance_timeout_ms;
  }
  profile.client_id = sender.client_id;
  profile.client_host = sender.client_host;
  profile.classic.reset();
  return profile;
}

} // namespace

void ConsumerGroup::apply(ModernChange change) {
  const std::string member_id = change.subject;
  const bool may_move_partitions =
      std::holds_alternative<std::optional<CurrentAssignment>>(change.value) ||
      std::holds_alternative<std::optional<MemberMetadata>>(change.value);
  const auto count_held = [&](int step) {
    if (const auto found = members_.find(member_id);
        may_move_partitions && found != members_.end()) {
      for (const auto* partitions :
           {&found->second.current.assigned, &found->second.current.revoking}) {
        for (const auto& [partition, epoch] : *partitions) {
          tally(held_, partition, step);
        }
      }
    }
  };
  count_held(-1);
  ModernGroup::apply(std::move(change));
  count_held(1);
}

std::string_view ConsumerGroup::state_name() const {
  return progress(members_, epoch_.epoch);
}

std::vector<int32_t> ConsumerGroup::assignable(const metadata::Topic& topic) const {
  std::vector<int32_t> indexes(topic.partitions.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  return indexes;
}

std::string ConsumerGroup::preferred_assignor(const config::GroupConfig& config) const {
  // The first wins a tie.
  const auto votes = [&](const std::string& name) {
    return std::ranges::count_if(
        members_, [&](const auto& each) { return each.second.profile.assignor == name; });
  };
  return *std::ranges::max_element(config.assignors, {}, votes);
}

void ConsumerGroup::run_assignor(const Assignable& topics, std::span<Subscriber> members,
                                 const Effects& effects) const {
  const bool is_by_range = preferred_assignor(effects.cluster->config_of(id_)) == "range";
  (is_by_range ? assign_ranges : assign_uniformly)(topics, members);
}

Status ConsumerGroup::check(const ConsumerGroupHeartbeatRequest& request, Version version,
                            const config::GroupConfig& config) {
  const int32_t epoch = request.member_epoch;
  const bool needs_id =
      version >= names_own_id_since || epoch > joining_epoch || epoch == leaving_epoch;
  const auto is_blank = [](const std::optional<std::string>& text) {
    return text && trim(*text).empty();
  };
  constexpr ErrorCode invalid = ErrorCode::invalid_request;
  if ((needs_id && is_blank(request.member_id)) || is_blank(request.group_id) ||
      is_blank(request.instance_id) || is_blank(request.rack_id)) {
    return failure(invalid, "the ids of the group, member, instance and rack cannot be empty");
  }
  if (epoch == joining_epoch &&
      (request.rebalance_timeout_ms == -1 || !request.topic_partitions ||
       !request.topic_partitions->empty() ||
       (!request.subscribed_topic_names && !request.subscribed_topic_regex))) {
    return failure(
        invalid,
        "a member joins with a rebalance timeout, a subscription and an empty list of partitions");
  }
  if (epoch < pausing_epoch || (epoch == pausing_epoch && !request.instance_id)) {
    return failure(invalid, "this member cannot have the epoch {}", epoch);
  }
  if (request.server_assignor &&
      std::ranges::count(config.assignors, *request.server_assignor) == 0) {
    return failure(ErrorCode::unsupported_assignor, "the assignor must be one of {}",
                   fmt::join(config.assignors, ", "));
  }
  BECK_TRY(check_topic_names(request.subscribed_topic_names));
  return request.subscribed_topic_regex ? check_pattern(*request.subscribed_topic_regex) : Status();
}

Result<ConsumerGroup::Member*> ConsumerGroup::find_member(const std::string& member_id,
                                                          const InstanceId& instance_id) {
  const auto instance =
      instance_id ? member_by_instance_.find(*instance_id) : member_by_instance_.end();
  if (instance != member_by_instance_.end() && instance->second != member_id) {
    return failure(ErrorCode::fenced_instance_id, "another member has taken this instance id");
  }
  const auto found = members_.find(member_id);
  if (found == members_.end() || (instance_id && instance == member_by_instance_.end())) {
    return failure(ErrorCode::unknown_member_id, "the group has no such member");
  }
  return &found->second;
}

Status ConsumerGroup::check_sender(const ConsumerGroupHeartbeatRequest& request,
                                   const std::optional<PartitionSet>& owned) {
  if (request.member_epoch == joining_epoch) {
    const auto instance = member_by_instance_.find(request.instance_id.value_or(""));
    const Member* last =
        instance != member_by_instance_.end() ? &members_.at(instance->second) : nullptr;
    if (last != nullptr && !last->profile.classic && last->current.epoch != pausing_epoch) {
      return failure(ErrorCode::unreleased_instance_id,
                     "a member with this instance id is still in the group");
    }
    return {};
  }
  BECK_ASSIGN(const Member* const member, find_member(request.member_id, request.instance_id));
  return member->current.check_heartbeat(request.member_epoch, owned);
}

void ConsumerGroup::succeed(const std::string& member_id, const InstanceId& instance_id,
                            Effects& effects) {
  const auto instance =
      instance_id ? member_by_instance_.find(*instance_id) : member_by_instance_.end();
  if (instance == member_by_instance_.end()) {
    return;
  }
  const std::string last_id = instance->second;
  Member last = members_.at(last_id);
  remove_member(last_id, effects);
  const bool has_other_place = members_.contains(member_id);
  last.current.epoch = last.current.previous_epoch = joining_epoch;
  write(member_id, std::move(last.profile), effects);
  write(member_id, std::move(last.target), effects);
  write(member_id, std::move(last.current), effects);
  if (has_other_place) { // Its target there is now nobody's.
    raise_epoch(true, effects);
  }
}

Status ConsumerGroup::leave(const ConsumerGroupHeartbeatRequest& request, Effects& effects) {
  BECK_ASSIGN(Member* const member, find_member(request.member_id, request.instance_id));
  if (request.member_epoch == leaving_epoch) {
    remove_member(request.member_id, effects);
    raise_epoch(true, effects);
    return {};
  }
  const CurrentAssignment& current = member->current;
  member->rebalance_deadline_ms = INT64_MAX;
  write(request.member_id,
        CurrentAssignment{pausing_epoch, current.previous_epoch, current.state,
                          at_epoch(to_set(current.assigned), 0)},
        effects);
  return {};
}

Result<ConsumerGroupHeartbeatResponse>
ConsumerGroup::heartbeat(const ConsumerGroupHeartbeatRequest& request, const RequestOrigin& sender,
                         Effects& effects) {
  if (request.member_epoch < joining_epoch) {
    BECK_TRY(leave(request, effects));
    return ConsumerGroupHeartbeatResponse{.member_id = request.member_id,
                                          .member_epoch = request.member_epoch};
  }
  const auto owned =
      request.topic_partitions ? std::optional(to_set(*request.topic_partitions)) : std::nullopt;
  BECK_TRY(check_room(members_, request.member_id, effects));
  BECK_TRY(check_sender(request, owned));
  match_as(sender);

  const std::string id = request.member_id.empty() ? Uuid::random().to_string() : request.member_id;
  if (request.member_epoch == joining_epoch) {
    succeed(id, request.instance_id, effects);
  }
  const auto known = members_.find(id);
  const bool has_resubscribed = admit(
      id,
      updated(known != members_.end() ? known->second.profile : MemberMetadata(), request, sender),
      effects);
  const CurrentAssignment& current = members_.at(id).current;
  const CurrentAssignment::Units before = current.assigned;
  reconcile(id, owned, has_resubscribed, effects);

  ConsumerGroupHeartbeatResponse response{
      .member_id = id,
      .member_epoch = current.epoch,
      .heartbeat_interval_ms = static_cast<int32_t>(limits(effects).heartbeat_interval_ms)};
  // A member that says everything may have missed an answer.
  const bool says_everything = request.rebalance_timeout_ms != -1 && owned &&
                               (request.subscribed_topic_names || request.subscribed_topic_regex);
  if (says_everything || current.assigned != before) {
    response.assignment = {by_topic(to_set(current.assigned))};
  }
  return response;
}

CurrentAssignment ConsumerGroup::next_assignment(const Member& member,
                                                 const std::optional<PartitionSet>& owned,
                                                 const metadata::ClusterImage& image) const {
  const CurrentAssignment& now = member.current;
  const PartitionSet goal = effective_target_of(member, image);
  CurrentAssignment next{now.epoch, now.epoch, MemberState::unrevoked};
  if (now.may_own_revoked(owned)) {
    next.revoking = now.revoking;
  }
  for (const auto& each : now.assigned) {
    (goal.contains(each.first) ? next.assigned : next.revoking).insert(each);
  }
  if (next.may_own_revoked(owned)) {
    return next;
  }
  next.revoking.clear();
  next.epoch = target_epoch_.epoch;
  next.state = MemberState::stable;
  for (const PartitionId& partition : goal) {
    if (!held_.contains(partition) || now.revoking.contains(partition)) {
      next.assigned[partition] = next.epoch;
    } else if (!next.assigned.contains(partition)) {
      next.state = MemberState::unreleased;
    }
  }
  return next;
}

void ConsumerGroup::reconcile(const std::string& member_id,
                              const std::optional<PartitionSet>& owned, bool has_resubscribed,
                              Effects& effects) {
  Member& member = members_.at(member_id);
  if (!has_resubscribed && (is_reconciled(member) || member.current.may_own_revoked(owned))) {
    return;
  }
  CurrentAssignment next = next_assignment(member, owned, effects.cluster->image());
  if (next == member.current) {
    return;
  }
  write(member_id, std::move(next), effects);
  time_revocation(member, effects);
}

ConsumerGroupDescribeResponse::DescribedGroup
ConsumerGroup::describe(ClusterContext& cluster) const {
  ConsumerGroupDescribeResponse::DescribedGroup group{
      .group_id = id_,
      .group_state = std::string(state_name()),
      .group_epoch = epoch_.epoch,
      .assignment_epoch = target_epoch_.epoch,
      .assignor_name = preferred_assignor(cluster.config_of(id_))};
  for (const auto& [id, member] : members_) {
    const MemberMetadata& profile = member.profile;
    PartitionSet held = to_set(member.current.assigned);
    held.merge(to_set(member.current.revoking));
    group.members.push_back({id,
                             profile.instance_id,
                             profile.rack_id,
                             member.current.epoch,
                             profile.client_id,
                             profile.client_host,
                             {profile.topics.begin(), profile.topics.end()},
                             profile.pattern,
                             with_names(held, cluster.image()),
                             with_names(member.target, cluster.image()),
                             static_cast<int8_t>(profile.classic ? 0 : 1)});
  }
  return group;
}

ErrorCode ConsumerGroup::validate_offset_commit(const OffsetCommitRequest& request,
                                                Version version) const {
  const int32_t epoch = request.generation_id_or_member_epoch;
  const auto found = members_.find(request.member_id);
  if (found == members_.end()) {
    return epoch < 0 && members_.empty() ? ErrorCode::none : ErrorCode::unknown_member_id;
  }
  const bool is_classic = found->second.profile.classic.has_value();
  if (!is_classic && version < commits_with_epoch_since) {
    return ErrorCode::unsupported_version;
  }
  const CurrentAssignment& current = found->second.current;
  bool is_current = epoch <= current.epoch;
  for (const auto& topic : request.topics) {
    for (const auto& partition : topic.partitions) {
      is_current &= epoch == current.epoch ||
                    current.has_had_since({topic.topic_id, partition.partition_index}, epoch);
    }
  }
  const ErrorCode stale =
      is_classic ? ErrorCode::illegal_generation : ErrorCode::stale_member_epoch;
  return is_current ? ErrorCode::none : stale;
}

ErrorCode ConsumerGroup::validate_offset_fetch(const std::optional<std::string>& member_id,
                                               int32_t epoch) const {
  const auto found = members_.find(member_id.value_or(""));
  if (found == members_.end()) {
    return !member_id && epoch < 0 ? ErrorCode::none : ErrorCode::unknown_member_id;
  }
  const ErrorCode stale =
      found->second.profile.classic ? ErrorCode::illegal_generation : ErrorCode::stale_member_epoch;
  return epoch == found->second.current.epoch ? ErrorCode::none : stale;
}

} // namespace beck::coordinator
