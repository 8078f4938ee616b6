#include "coordinator/group/group_shard.h"

// Which kind a group is, and how it becomes another.

namespace beck::coordinator {

using namespace protocol;

namespace {

/// Kafka's scripts print these words.
Error not_found(const std::string& id, bool exists, std::string_view kind) {
  constexpr size_t max_quoted = 2000;
  const std::string quoted = id.substr(0, max_quoted);
  return exists
             ? failure(ErrorCode::group_id_not_found, "Group {} is not a {} group.", quoted, kind)
             : failure(ErrorCode::group_id_not_found, "Group {} not found.", quoted);
}

} // namespace

void GroupShard::apply(ModernChange change) {
  const bool is_tombstone = std::visit([](const auto& part) { return !part; }, change.value);
  Group* group = is_tombstone ? find(change.group) : &find_or_add(change.group);
  if (group == nullptr || !group->modern || group->modern->kind() != change.kind) {
    if (is_tombstone) {
      return;
    }
    if (change.kind == GroupKind::share) {
      group->modern = std::make_unique<ShareGroup>(change.group);
    } else {
      group->modern = std::make_unique<ConsumerGroup>(change.group);
    }
  }
  if (!is_tombstone || !std::holds_alternative<std::optional<GroupEpoch>>(change.value)) {
    group->modern->apply(std::move(change));
  } else if (group->offsets.empty() && group->pending.is_empty() &&
             group->members.state() == ClassicGroup::State::empty) {
    groups_.erase(change.group);
  } else {
    group->modern.reset();
  }
}

void GroupShard::write(std::vector<Record> records, Effects& effects) {
  for (Record& record : records) {
    BECK_INVARIANT(apply(record.key, record.value));
    effects.records.emplace_back(std::move(record)).is_applied = true;
  }
}

std::vector<Record> GroupShard::tombstones_of(const std::string& id, const Group& group) {
  return group.modern ? group.modern->tombstones() : std::vector{encode_change(GroupChange{id})};
}

Result<const ConsumerGroup*> GroupShard::consumer_group(const std::string& id) const {
  const auto found = groups_.find(id);
  if (found == groups_.end() || found->second.consumer() == nullptr) {
    return not_found(id, found != groups_.end(), "consumer");
  }
  return found->second.consumer();
}

Result<ShareGroup*> GroupShard::share_group(const std::string& id, bool makes_it) {
  if (makes_it && find(id) == nullptr) {
    find_or_add(id).modern = std::make_unique<ShareGroup>(id);
  }
  const Group* group = find(id);
  if (group == nullptr || group->share() == nullptr) {
    return not_found(id, group != nullptr, "share");
  }
  return group->share();
}

Result<ConsumerGroupHeartbeatResponse>
GroupShard::heartbeat(const ConsumerGroupHeartbeatRequest& request, Version version,
                      const Sender& sender, Effects& effects) {
  const std::string& id = request.group_id;
  BECK_TRY(ConsumerGroup::check(request, version, effects.cluster->config_of(id)));
  if (const Group* group = find(id);
      request.member_epoch == 0 && (group == nullptr || !group->modern)) {
    BECK_TRY(upgrade(id, effects));
  }
  BECK_TRY(consumer_group(id));
  auto response = find(id)->consumer()->heartbeat(request, sender, effects);
  downgrade_if_due(id, effects);
  return response;
}

Status GroupShard::upgrade(const std::string& id, Effects& effects) {
  ConsumerGroup::Members members;
  bool is_settled = false;
  if (Group* group = find(id)) {
    if (!group->is_empty()) {
      const config::GroupConfig& config = effects.cluster->config_of(id);
      if (!config.allows_upgrade) {
        return failure(ErrorCode::group_id_not_found,
                       "the group is classic, and group.consumer.migration.policy keeps it so");
      }
      BECK_ASSIGN(members, ConsumerGroup::convert(group->members, effects.cluster->image()));
      if (std::ssize(members) >= config.consumer.max_members) {
        return failure(ErrorCode::group_max_size_reached,
                       "the group is over group.consumer.max.size");
      }
      is_settled = group->members.state() == ClassicGroup::State::stable;
    }
    group->members.abandon_rebalance(effects);
    write(tombstones_of(id, *group), effects);
  }
  auto consumer = std::make_unique<ConsumerGroup>(id);
  if (!members.empty()) {
    consumer->adopt(std::move(members), is_settled, effects);
  }
  find_or_add(id).modern = std::move(consumer);
  return {};
}

void GroupShard::downgrade_if_due(const std::string& id, Effects& effects) {
  const ConsumerGroup* consumer = find(id)->consumer();
  auto classic = consumer != nullptr && effects.cluster->config_of(id).allows_downgrade
                     ? consumer->as_classic(effects)
                     : std::nullopt;
  if (!classic || std::ssize(classic->members) > limits_.max_members) {
    return;
  }
  const bool is_stable = consumer->state_name() == "Stable";
  std::vector<Record> records = consumer->tombstones();
  records.push_back(encode_change(GroupChange{id, std::move(classic)}));
  write(std::move(records), effects);
  ClassicGroup& members = find(id)->members;
  members.resume(effects);
  if (!is_stable) {
    members.rebalance(effects);
  }
}

} // namespace beck::coordinator
