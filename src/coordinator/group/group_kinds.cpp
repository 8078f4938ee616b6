#include "coordinator/group/group_room.h"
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

template <class Kind, class Epoch> void GroupShard::apply_to(auto change) {
  const bool is_tombstone = std::visit([](const auto& part) { return !part; }, change.value);
  Group* group = is_tombstone ? find(change.group) : &find_or_add(change.group);
  if (group == nullptr || dynamic_cast<Kind*>(group->modern.get()) == nullptr) {
    if (is_tombstone) {
      return;
    }
    group->modern = std::make_unique<Kind>(change.group);
  }
  if (!is_tombstone || !std::holds_alternative<std::optional<Epoch>>(change.value)) {
    static_cast<Kind&>(*group->modern).apply(std::move(change));
  } else if (group->offsets.empty() && group->pending.is_empty() &&
             group->members.state() == ClassicGroup::State::empty) {
    groups_.erase(change.group);
  } else {
    group->modern.reset();
  }
}

Status GroupShard::apply_assigned(ByteView key, std::optional<ByteView> value) {
  BECK_ASSIGN(auto modern, decode_modern_change(key, value));
  BECK_ASSIGN(auto streams, decode_streams_change(key, value));
  if (streams) {
    apply_to<StreamsGroup, StreamsEpoch>(*std::move(streams));
  } else if (modern && modern->kind == GroupKind::share) {
    apply_to<ShareGroup, GroupEpoch>(*std::move(modern));
  } else if (modern) {
    apply_to<ConsumerGroup, GroupEpoch>(*std::move(modern));
  }
  return {};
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

Result<const StreamsGroup*> GroupShard::streams_group(const std::string& id) const {
  const auto found = groups_.find(id);
  if (found == groups_.end() || found->second.streams() == nullptr) {
    return not_found(id, found != groups_.end(), "streams");
  }
  return found->second.streams();
}

Result<ShareGroup*> GroupShard::share_group(const std::string& id, bool makes_it) {
  if (makes_it && find(id) == nullptr) {
    BECK_TRY(check_room_for_group(groups_.size()));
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
                      const RequestOrigin& sender, Effects& effects) {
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

Result<StreamsGroup::Outcome> GroupShard::heartbeat(const StreamsGroupHeartbeatRequest& request,
                                                    const RequestOrigin& sender, Effects& effects) {
  const std::string& id = request.group_id;
  BECK_TRY(StreamsGroup::check(request));
  if (Group* group = find(id);
      request.member_epoch == 0 && (group == nullptr || (!group->modern && group->is_empty()))) {
    // This is all that a first heartbeat can still fail on, which must leave no group behind.
    BECK_TRY(lay_out(in_order(*request.topology), effects.cluster->image()));
    if (group != nullptr) {
      group->members.abandon_rebalance(effects);
      write(tombstones_of(id, *group), effects);
    } else {
      BECK_TRY(check_room_for_group(groups_.size()));
    }
    find_or_add(id).modern = std::make_unique<StreamsGroup>(id);
  }
  BECK_TRY(streams_group(id));
  return find(id)->streams()->heartbeat(request, sender, effects);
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
  } else {
    BECK_TRY(check_room_for_group(groups_.size()));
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
