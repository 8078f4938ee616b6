#include "client/group/classic_group_protocol.h"

#include "client/group/member_metadata.h"
#include "protocol/constants.h"

namespace beck::client {

bool ClassicGroupProtocol::is_cooperative() const {
  return settings_.assignors == std::vector{Assignor::cooperative_sticky};
}

ClassicGroupProtocol::Step ClassicGroupProtocol::step() const {
  if (round_) {
    return Step::sync;
  }
  if (!needs_join_) {
    return Step::rest;
  }
  return to_release().empty() ? Step::join : Step::release;
}

void ClassicGroupProtocol::subscribe(std::set<std::string> topics) {
  needs_join_ = needs_join_ || topics != topics_;
  topics_ = std::move(topics);
}

PartitionCounts ClassicGroupProtocol::of_group_topics(const PartitionCounts& counts) const {
  PartitionCounts kept = counts;
  std::erase_if(kept, [&](const auto& entry) { return !group_topics_.contains(entry.first); });
  return kept;
}

void ClassicGroupProtocol::on_partition_counts(const PartitionCounts& counts) {
  if (step() == Step::rest && of_group_topics(counts) != assigned_counts_) {
    needs_join_ = true;
  }
}

PartitionSet ClassicGroupProtocol::to_release() const {
  PartitionSet partitions = needs_join_ ? owned_ : PartitionSet();
  if (is_cooperative()) {
    std::erase_if(partitions, [&](const TopicPartition& partition) {
      return last_assignment_.contains(partition) && topics_.contains(partition.topic);
    });
  }
  return partitions;
}

void ClassicGroupProtocol::on_released() {
  for (const TopicPartition& partition : to_release()) {
    owned_.erase(partition);
  }
}

Result<protocol::JoinGroupRequest> ClassicGroupProtocol::join_request() {
  protocol::JoinGroupRequest request{.group_id = settings_.group_id,
                                     .session_timeout_ms = settings_.session_timeout_ms,
                                     .rebalance_timeout_ms = settings_.max_poll_interval_ms,
                                     .member_id = member_id_,
                                     .group_instance_id = settings_.group_instance_id,
                                     .protocol_type =
                                         std::string(protocol::consumer_protocol_type)};
  const MemberSubscription self{.topics = topics_, .owned = owned_, .generation = generation_};
  for (const Assignor assignor : settings_.assignors) {
    BECK_ASSIGN(Bytes metadata, encode_subscription(assignor, self, last_assignment_));
    request.protocols.push_back({std::string(name_of(assignor)), std::move(metadata)});
  }
  joined_topics_ = topics_;
  return request;
}

Status ClassicGroupProtocol::on_joined(const protocol::JoinGroupResponse& response) {
  member_id_ = response.member_id;
  if (response.error_code == ErrorCode::member_id_required) {
    return {};
  }
  const auto assignor = assignor_named(response.protocol_name.value_or(""));
  if (!assignor) {
    return failure(ErrorCode::inconsistent_group_protocol, "the group chose the assignor '{}'",
                   response.protocol_name.value_or(""));
  }
  Round round{response.generation_id, *assignor};
  group_topics_.clear();
  for (const auto& member : response.members) {
    auto candidate = decode_subscription(*assignor, member.metadata);
    if (!candidate) {
      return candidate.error().within("cannot read the subscription of " + member.member_id);
    }
    candidate->member_id = member.member_id;
    candidate->instance_id = member.group_instance_id;
    group_topics_.insert(candidate->topics.begin(), candidate->topics.end());
    // A static leader that returns is given the members only to watch their topics (KIP-814).
    if (!response.skip_assignment) {
      round.members.push_back(*std::move(candidate));
    }
  }
  round_ = std::move(round);
  return {};
}

Result<protocol::SyncGroupRequest>
ClassicGroupProtocol::sync_request(const PartitionCounts& counts) {
  BECK_INVARIANT(round_);
  assigned_counts_ = of_group_topics(counts);
  protocol::SyncGroupRequest request{.group_id = settings_.group_id,
                                     .generation_id = round_->generation,
                                     .member_id = member_id_,
                                     .group_instance_id = settings_.group_instance_id,
                                     .protocol_type = std::string(protocol::consumer_protocol_type),
                                     .protocol_name = std::string(name_of(round_->assignor))};
  for (const auto& [member, partitions] : assign(round_->assignor, round_->members, counts)) {
    BECK_ASSIGN(Bytes assignment, encode_assignment(partitions));
    request.assignments.push_back({member, std::move(assignment)});
  }
  return request;
}

Status ClassicGroupProtocol::on_synced(ByteView assignment) {
  BECK_INVARIANT(round_);
  generation_ = std::exchange(round_, std::nullopt)->generation;
  BECK_ASSIGN(last_assignment_, decode_assignment(assignment));
  // A static member that returns with other topics is handed its old partitions at first.
  const size_t unwanted = std::erase_if(
      last_assignment_, [&](const TopicPartition& each) { return !topics_.contains(each.topic); });
  owned_.insert(last_assignment_.begin(), last_assignment_.end());
  needs_join_ = owned_ != last_assignment_ || topics_ != joined_topics_ || unwanted > 0;
  return {};
}

ClassicGroupProtocol::ErrorAction ClassicGroupProtocol::on_error(ErrorCode code) {
  // A round that fails at any point starts again from JoinGroup.
  round_.reset();
  switch (code) {
  case ErrorCode::unknown_member_id:
    member_id_.clear();
    [[fallthrough]];
  case ErrorCode::illegal_generation:
    generation_ = -1;
    owned_.clear();
    [[fallthrough]];
  case ErrorCode::rebalance_in_progress:
    needs_join_ = true;
    return ErrorAction::proceed;
  default:
    return usual_reaction(code);
  }
}

} // namespace beck::client
