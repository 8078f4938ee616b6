#include "coordinator/group/modern_group.h"

// A group's records, members and deadlines. From topics to targets is in modern_targets.cpp.

namespace beck::coordinator {

void ModernGroup::apply(ModernChange change) {
  const std::string& subject = change.subject;
  const auto set_in_member = [&]<class Part>(Part Member::* field, std::optional<Part>& part) {
    if (part || members_.contains(subject)) {
      members_[subject].*field = std::move(part).value_or(Part());
    }
  };
  if (const auto* epoch = std::get_if<std::optional<GroupEpoch>>(&change.value)) {
    epoch_ = epoch->value_or(GroupEpoch());
  } else if (const auto* target_epoch = std::get_if<std::optional<TargetEpoch>>(&change.value)) {
    target_epoch_ = target_epoch->value_or(TargetEpoch());
  } else if (auto* target = std::get_if<std::optional<PartitionSet>>(&change.value)) {
    set_in_member(&Member::target, *target);
  } else if (auto* current = std::get_if<std::optional<CurrentAssignment>>(&change.value)) {
    set_in_member(&Member::current, *current);
  } else if (auto* profile = std::get_if<std::optional<MemberMetadata>>(&change.value)) {
    Member& member = members_[subject];
    count(subject, member.profile, -1);
    if (*profile) {
      member.profile = std::move(**profile);
      count(subject, member.profile, 1);
    } else {
      members_.erase(subject);
    }
  } else if (auto* matches = std::get_if<std::optional<PatternMatches>>(&change.value)) {
    matches_.erase(subject);
    if (*matches) {
      matches_[subject] = std::move(**matches);
    }
  }
}

void ModernGroup::count(const std::string& member_id, const MemberMetadata& profile, int step) {
  for (const std::string& topic : profile.topics) {
    tally(topic_counts_, topic, step);
  }
  if (!profile.pattern.empty()) {
    tally(pattern_counts_, profile.pattern, step);
  }
  if (profile.instance_id && step > 0) {
    member_by_instance_[*profile.instance_id] = member_id;
  } else if (profile.instance_id && member_by_instance_[*profile.instance_id] == member_id) {
    member_by_instance_.erase(*profile.instance_id);
  }
}

void ModernGroup::write_change(ModernChange change, Effects& effects) {
  effects.records.emplace_back(encode_change(change)).is_applied = true;
  apply(std::move(change));
}

std::vector<Record> ModernGroup::tombstones() const {
  std::vector<Record> records;
  const auto add = [&](const std::string& subject, auto nothing) {
    records.push_back(encode_change({kind_, id_, subject, nothing}));
  };
  for (const auto& [id, member] : members_) {
    add(id, std::optional<CurrentAssignment>());
    add(id, std::optional<PartitionSet>());
    add(id, std::optional<MemberMetadata>());
  }
  for (const auto& [pattern, matches] : matches_) {
    add(pattern, std::optional<PatternMatches>());
  }
  add("", std::optional<TargetEpoch>());
  if (kind_ == GroupKind::share) {
    add("", std::optional<StatePartitionMetadata>());
  } else {
    add("", std::optional<TopicList>());
  }
  add("", std::optional<GroupEpoch>());
  return records;
}

const config::GroupConfig::MemberLimits& ModernGroup::limits(const Effects& effects) const {
  const config::GroupConfig& config = effects.cluster->config_of(id_);
  return kind_ == GroupKind::share ? config.share : config.consumer;
}

bool ModernGroup::admit(const std::string& member_id, MemberMetadata profile, Effects& effects) {
  const auto found = members_.find(member_id);
  const MemberMetadata none;
  const MemberMetadata& before = found != members_.end() ? found->second.profile : none;
  const bool has_resubscribed =
      profile.topics != before.topics || profile.pattern != before.pattern;
  if (found == members_.end() || profile != before) {
    write(member_id, std::move(profile), effects);
  }
  raise_epoch(has_resubscribed, effects);
  assign_if_due(effects);
  keep_alive(members_.at(member_id), effects);
  return has_resubscribed;
}

void ModernGroup::remove_member(const std::string& member_id, Effects& effects) {
  erase<CurrentAssignment>(member_id, effects);
  erase<PartitionSet>(member_id, effects);
  erase<MemberMetadata>(member_id, effects);
}

void ModernGroup::keep_alive(Member& member, Effects& effects) {
  const auto& classic = member.profile.classic;
  set_deadline(member.session_deadline_ms,
               classic ? classic->session_timeout_ms : limits(effects).session_timeout_ms, effects);
}

void ModernGroup::resume(Effects& effects) {
  for (auto& [id, member] : members_) {
    keep_alive(member, effects);
    time_revocation(member, effects);
  }
}

void ModernGroup::on_timer(Effects& effects) {
  const std::vector<std::string> late = find_late(members_, effects);
  for (const std::string& id : late) {
    remove_member(id, effects);
  }
  if (!late.empty()) {
    raise_epoch(true, effects);
  }
}

} // namespace beck::coordinator
