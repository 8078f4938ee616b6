#include "coordinator/streams/streams_group.h"

#include "coordinator/streams/task_assignor.h"

// A streams group's records and deadlines, and the way from its topology to each member's tasks.

namespace beck::coordinator {

using namespace protocol;

const config::GroupConfig::MemberLimits& StreamsGroup::limits(const Effects& effects) const {
  return effects.cluster->config_of(id_).streams;
}

std::string_view StreamsGroup::state_name() const {
  const bool is_ready = topology_ && topology_->epoch == epoch_.validated_topology_epoch;
  return is_ready || is_empty() ? progress(members_, epoch_.epoch) : "NotReady";
}

std::set<std::string> StreamsGroup::subscribed_topics() const {
  std::set<std::string> names;
  if (!is_empty()) {
    for (const auto& [topic, subtopology] : readers_) {
      names.insert(names.end(), topic);
    }
  }
  return names;
}

void StreamsGroup::count(const Member& member, int step) {
  for (const auto* duties : {&member.current.assigned, &member.current.revoking}) {
    for (const auto& [duty, epoch] : *duties) {
      tally(open_, {member.profile.process_id, duty.task}, step);
      if (duty.role == AssignedTask::Role::active) {
        tally(running_, duty.task, step);
      }
    }
  }
}

void StreamsGroup::apply(StreamsChange change) {
  const auto set_in_member = [&]<class Part>(Part Member::* field, std::optional<Part>& part) {
    if (part || members_.contains(change.member)) {
      Member& member = members_[change.member];
      count(member, -1);
      member.*field = std::move(part).value_or(Part());
      count(member, 1);
    }
  };
  if (auto* epoch = std::get_if<std::optional<StreamsEpoch>>(&change.value)) {
    epoch_ = std::move(*epoch).value_or(StreamsEpoch());
  } else if (const auto* target_epoch = std::get_if<std::optional<TargetEpoch>>(&change.value)) {
    target_epoch_ = target_epoch->value_or(TargetEpoch());
  } else if (auto* target = std::get_if<std::optional<AssignedTasks>>(&change.value)) {
    set_in_member(&Member::target, *target);
  } else if (auto* current = std::get_if<std::optional<CurrentTasks>>(&change.value)) {
    set_in_member(&Member::current, *current);
  } else if (auto* profile = std::get_if<std::optional<StreamsMemberMetadata>>(&change.value)) {
    if (*profile) {
      set_in_member(&Member::profile, *profile);
    } else if (const auto gone = members_.extract(change.member)) {
      count(gone.mapped(), -1);
    }
  } else if (auto* topology = std::get_if<std::optional<Topology>>(&change.value)) {
    topology_.reset();
    readers_.clear();
    if (*topology) {
      topology_ = in_order(std::move(**topology));
      for (const Topology::Subtopology& subtopology : topology_->subtopologies) {
        for (const std::string& topic : inputs_of(subtopology)) {
          readers_[topic] = subtopology.subtopology_id;
        }
      }
    }
  }
}

void StreamsGroup::write_change(StreamsChange change, Effects& effects) {
  effects.records.emplace_back(encode_change(change)).is_applied = true;
  apply(std::move(change));
}

std::vector<Record> StreamsGroup::tombstones() const {
  BECK_INVARIANT(is_empty());
  return {encode_change(StreamsChange{id_, "", std::optional<TargetEpoch>()}),
          encode_change(StreamsChange{id_, "", std::optional<StreamsEpoch>()}),
          encode_change(StreamsChange{id_, "", std::optional<Topology>()})};
}

void StreamsGroup::remove_member(const std::string& member_id, Effects& effects) {
  write_change({id_, member_id, std::optional<CurrentTasks>()}, effects);
  write_change({id_, member_id, std::optional<AssignedTasks>()}, effects);
  write_change({id_, member_id, std::optional<StreamsMemberMetadata>()}, effects);
  StreamsEpoch next = epoch_;
  ++next.epoch;
  write("", std::move(next), effects);
  if (is_empty()) {
    shutdown_asked_by_.reset();
  }
}

void StreamsGroup::resume(Effects& effects) {
  for (auto& [id, member] : members_) {
    set_deadline(member.session_deadline_ms, limits(effects).session_timeout_ms, effects);
    time_revocation(member, effects);
  }
}

void StreamsGroup::on_timer(Effects& effects) {
  for (const std::string& id : find_late(members_, effects)) {
    remove_member(id, effects);
  }
  if (delayed_until_ms_ && effects.steady_ms < *delayed_until_ms_) {
    effects.wake_by(id_, *delayed_until_ms_);
  } else if (std::exchange(delayed_until_ms_, std::nullopt) && !is_empty()) {
    assign_if_due(effects);
  }
}

std::optional<Condition> StreamsGroup::assign_if_due(Effects& effects) {
  if (delayed_until_ms_) {
    return Condition{Condition::assignment_delayed,
                     "the group waits for more members for streams.initial.rebalance.delay.ms"};
  }
  if (target_epoch_.epoch >= epoch_.epoch) {
    return std::nullopt;
  }
  if (is_resting(std::ssize(open_), effects)) {
    return Condition{Condition::assignment_delayed,
                     "the last assignment is more recent than streams.assignment.interval.ms"};
  }
  std::vector<StreamThread> threads;
  threads.reserve(members_.size());
  for (const auto& [id, member] : members_) {
    threads.push_back({member.profile.process_id, member.target});
  }
  const TopologyLayout& layout = configured_topology_->layout;
  assign_tasks(layout.obstacle ? Workloads() : layout.workloads,
               effects.cluster->config_of(id_).standby_replicas, threads);
  auto thread = threads.begin();
  for (const auto& [id, member] : members_) {
    if (thread->duties != member.target || member.current.epoch == joining_epoch) {
      write(id, std::move(thread->duties), effects);
    }
    ++thread;
  }
  write("", TargetEpoch{epoch_.epoch, effects.wall_ms}, effects);
  return std::nullopt;
}

CurrentTasks StreamsGroup::next_assignment(const Member& member,
                                           const CurrentTasks::Owned& owned) const {
  const CurrentTasks& now = member.current;
  // One that has given tasks up moves on by an epoch, even if it has more to give up.
  CurrentTasks next{now.state == MemberState::unrevoked ? now.epoch + 1 : now.epoch, now.epoch,
                    MemberState::unrevoked};
  for (const auto& each : now.assigned) {
    (member.target.contains(each.first) ? next.assigned : next.revoking).insert(each);
  }
  if (next.may_own_revoked(owned)) {
    return next;
  }
  next.revoking.clear();
  next.epoch = target_epoch_.epoch;
  next.state = MemberState::stable;
  for (const AssignedTask& duty : member.target) {
    if (!open_.contains({member.profile.process_id, duty.task}) &&
        (duty.role != AssignedTask::Role::active || !running_.contains(duty.task))) {
      next.assigned[duty] = next.epoch;
    } else if (!next.assigned.contains(duty)) {
      next.state = MemberState::unreleased;
    }
  }
  return next;
}

void StreamsGroup::reconcile(const std::string& member_id, const CurrentTasks::Owned& owned,
                             Effects& effects) {
  Member& member = members_.at(member_id);
  if (is_reconciled(member) || member.current.may_own_revoked(owned)) {
    return;
  }
  if (CurrentTasks next = next_assignment(member, owned); next != member.current) {
    write(member_id, std::move(next), effects);
    time_revocation(member, effects);
  }
}

ErrorCode StreamsGroup::validate_offset_commit(const OffsetCommitRequest& request,
                                               Version version) const {
  const int32_t epoch = request.generation_id_or_member_epoch;
  const auto found = members_.find(request.member_id);
  if (found == members_.end()) {
    return epoch < 0 && is_empty() ? ErrorCode::none : ErrorCode::unknown_member_id;
  }
  if (version < commits_with_epoch_since) {
    return ErrorCode::unsupported_version;
  }
  const CurrentTasks& current = found->second.current;
  bool is_current = epoch <= current.epoch;
  for (const auto& topic : request.topics) {
    const auto reader = readers_.find(topic.name);
    for (const auto& partition : topic.partitions) {
      is_current &=
          epoch == current.epoch ||
          (reader != readers_.end() &&
           current.has_had_since(
               {AssignedTask::Role::active, {reader->second, partition.partition_index}}, epoch));
    }
  }
  return is_current ? ErrorCode::none : ErrorCode::stale_member_epoch;
}

ErrorCode StreamsGroup::validate_offset_fetch(const std::optional<std::string>& member_id,
                                              int32_t epoch) const {
  const auto found = members_.find(member_id.value_or(""));
  if (found == members_.end()) {
    return !member_id && epoch < 0 ? ErrorCode::none : ErrorCode::unknown_member_id;
  }
  return epoch == found->second.current.epoch ? ErrorCode::none : ErrorCode::stale_member_epoch;
}

} // namespace beck::coordinator
