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
  for (const auto* duties : {&member.holding.assigned, &member.holding.revoking}) {
    for (const auto& [duty, epoch] : *duties) {
      tally(open_, {member.profile.process_id, duty.task}, step);
      if (duty.role == Duty::Role::active) {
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
  } else if (auto* target = std::get_if<std::optional<Duties>>(&change.value)) {
    set_in_member(&Member::target, *target);
  } else if (auto* holding = std::get_if<std::optional<TaskHolding>>(&change.value)) {
    set_in_member(&Member::holding, *holding);
  } else if (auto* profile = std::get_if<std::optional<StreamsProfile>>(&change.value)) {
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
  write_change({id_, member_id, std::optional<TaskHolding>()}, effects);
  write_change({id_, member_id, std::optional<Duties>()}, effects);
  write_change({id_, member_id, std::optional<StreamsProfile>()}, effects);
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
  const TopologyLayout& layout = survey_->layout;
  assign_tasks(layout.obstacle ? Workloads() : layout.workloads,
               effects.cluster->config_of(id_).standby_replicas, threads);
  auto thread = threads.begin();
  for (const auto& [id, member] : members_) {
    if (thread->duties != member.target || member.holding.epoch == joining_epoch) {
      write(id, std::move(thread->duties), effects);
    }
    ++thread;
  }
  write("", TargetEpoch{epoch_.epoch, effects.wall_ms}, effects);
  return std::nullopt;
}

TaskHolding StreamsGroup::next_holding(const Member& member,
                                       const TaskHolding::Owned& owned) const {
  const TaskHolding& now = member.holding;
  // One that has given tasks up moves on by an epoch, even if it has more to give up.
  TaskHolding next{now.state == HoldingState::unrevoked ? now.epoch + 1 : now.epoch, now.epoch,
                   HoldingState::unrevoked};
  for (const auto& each : now.assigned) {
    (member.target.contains(each.first) ? next.assigned : next.revoking).insert(each);
  }
  if (next.may_own_revoked(owned)) {
    return next;
  }
  next.revoking.clear();
  next.epoch = target_epoch_.epoch;
  next.state = HoldingState::stable;
  for (const Duty& duty : member.target) {
    if (!open_.contains({member.profile.process_id, duty.task}) &&
        (duty.role != Duty::Role::active || !running_.contains(duty.task))) {
      next.assigned[duty] = next.epoch;
    } else if (!next.assigned.contains(duty)) {
      next.state = HoldingState::unreleased;
    }
  }
  return next;
}

void StreamsGroup::reconcile(const std::string& member_id, const TaskHolding::Owned& owned,
                             Effects& effects) {
  Member& member = members_.at(member_id);
  if (is_reconciled(member) || member.holding.may_own_revoked(owned)) {
    return;
  }
  if (TaskHolding next = next_holding(member, owned); next != member.holding) {
    write(member_id, std::move(next), effects);
    time_revocation(member, effects);
  }
}

ErrorCode StreamsGroup::admit_commit(const OffsetCommitRequest& request, Version version) const {
  const int32_t epoch = request.generation_id_or_member_epoch;
  const auto found = members_.find(request.member_id);
  if (found == members_.end()) {
    return epoch < 0 && is_empty() ? ErrorCode::none : ErrorCode::unknown_member_id;
  }
  if (version < commits_with_epoch_since) {
    return ErrorCode::unsupported_version;
  }
  const TaskHolding& holding = found->second.holding;
  bool is_current = epoch <= holding.epoch;
  for (const auto& topic : request.topics) {
    const auto reader = readers_.find(topic.name);
    for (const auto& partition : topic.partitions) {
      is_current &= epoch == holding.epoch ||
                    (reader != readers_.end() &&
                     holding.has_had_since(
                         {Duty::Role::active, {reader->second, partition.partition_index}}, epoch));
    }
  }
  return is_current ? ErrorCode::none : ErrorCode::stale_member_epoch;
}

ErrorCode StreamsGroup::admit_fetch(const std::optional<std::string>& member_id,
                                    int32_t epoch) const {
  const auto found = members_.find(member_id.value_or(""));
  if (found == members_.end()) {
    return !member_id && epoch < 0 ? ErrorCode::none : ErrorCode::unknown_member_id;
  }
  return epoch == found->second.holding.epoch ? ErrorCode::none : ErrorCode::stale_member_epoch;
}

} // namespace beck::coordinator
