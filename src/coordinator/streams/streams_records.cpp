#include "coordinator/streams/streams_records.h"

#include "coordinator/record_codec.h"

namespace beck::coordinator {

using namespace protocol;

namespace {

using StoredStreamsAssignment = StreamsGroupCurrentMemberAssignmentValue;
using StoredTasks = std::vector<StoredStreamsAssignment::TaskIds>;
using Lists = std::array<StoredTasks StoredStreamsAssignment::*, 3>;

// In the order of AssignedTask::Role.
constexpr Lists assigned_lists = {&StoredStreamsAssignment::active_tasks,
                                  &StoredStreamsAssignment::standby_tasks,
                                  &StoredStreamsAssignment::warmup_tasks};
constexpr Lists revoking_lists = {&StoredStreamsAssignment::active_tasks_pending_revocation,
                                  &StoredStreamsAssignment::standby_tasks_pending_revocation,
                                  &StoredStreamsAssignment::warmup_tasks_pending_revocation};

void store_duties(const CurrentTasks::Units& duties, const Lists& lists,
                  StoredStreamsAssignment& value) {
  for (const auto& [duty, epoch] : duties) {
    StoredTasks& list = value.*lists.at(static_cast<size_t>(duty.role));
    if (list.empty() || list.back().subtopology_id != duty.task.subtopology) {
      list.push_back({duty.task.subtopology});
    }
    list.back().partitions.push_back(duty.task.partition);
    if (duty.role == AssignedTask::Role::active) {
      list.back().assignment_epochs->push_back(epoch);
    }
  }
}

/// Only active tasks have epochs, and in records from before Kafka 4.2 not even those.
CurrentTasks::Units load_duties(const StoredStreamsAssignment& value, const Lists& lists) {
  CurrentTasks::Units duties;
  for (size_t role = 0; role < lists.size(); ++role) {
    for (const auto& [subtopology, partitions, epochs] : value.*lists.at(role)) {
      const bool has_epochs = epochs && epochs->size() == partitions.size();
      for (size_t i = 0; i < partitions.size(); ++i) {
        duties[{static_cast<AssignedTask::Role>(role), {subtopology, partitions[i]}}] =
            has_epochs ? (*epochs)[i] : value.member_epoch;
      }
    }
  }
  return duties;
}

/// One kind of record: `store` makes Kafka's value of a part, and `load` the reverse.
template <class KeyMessage, class ValueMessage, class PartType> struct StreamsForm {
  using Key = KeyMessage;
  using Value = ValueMessage;
  using Part = PartType;

  static Value store(const Part& part) { return {part}; }
  static Part load(const Value& value) { return value; }
};

struct StreamsTargetEpochForm
    : StreamsForm<StreamsGroupTargetAssignmentMetadataKey,
                  StreamsGroupTargetAssignmentMetadataValue, TargetEpoch> {
  static Value store(const Part& part) { return {{part.epoch, part.assigned_at_ms}}; }
  static Part load(const Value& value) {
    return {value.assignment_epoch, value.assignment_timestamp};
  }
};

struct StreamsTargetForm : StreamsForm<StreamsGroupTargetAssignmentMemberKey,
                                       StreamsGroupTargetAssignmentMemberValue, AssignedTasks> {
  static Value store(const Part& part) { return {by_role(part)}; }
  static Part load(const Value& value) { return to_duties(value); }
};

/// The states of these members are numbered from 1.
struct StreamsAssignmentForm
    : StreamsForm<StreamsGroupCurrentMemberAssignmentKey, StoredStreamsAssignment, CurrentTasks> {
  static Value store(const Part& part) {
    Value value{part.epoch, part.previous_epoch,
                static_cast<int8_t>(static_cast<int>(part.state) + 1)};
    store_duties(part.assigned, assigned_lists, value);
    store_duties(part.revoking, revoking_lists, value);
    return value;
  }
  static Part load(const Value& value) {
    return {value.member_epoch, value.previous_member_epoch,
            static_cast<MemberState>(value.state - 1), load_duties(value, assigned_lists),
            load_duties(value, revoking_lists)};
  }
};

/// Calls `visit(form)` for each.
void for_each_streams_form(const auto& visit) {
  visit(StreamsForm<StreamsGroupMetadataKey, StreamsEpoch, StreamsEpoch>());
  visit(StreamsForm<StreamsGroupMemberMetadataKey, StreamsMemberMetadata, StreamsMemberMetadata>());
  visit(StreamsForm<StreamsGroupTopologyKey, StreamsGroupTopologyValue, StreamsTopology>());
  visit(StreamsTargetEpochForm());
  visit(StreamsTargetForm());
  visit(StreamsAssignmentForm());
}

template <class F>
Result<std::optional<StreamsChange>> decode_streams_record(ByteView key_bytes,
                                                           std::optional<ByteView> value_bytes) {
  BECK_ASSIGN(const auto key, decode<typename F::Key>(key_bytes, 0));
  BECK_ASSIGN(const auto value, decode_value<typename F::Value>(value_bytes));
  StreamsChange change{key.group_id, "", value ? std::optional(F::load(*value)) : std::nullopt};
  if constexpr (std::derived_from<typename F::Key, MemberKey>) {
    change.member = key.member_id;
  }
  return change;
}

} // namespace

Record encode_change(const StreamsChange& change) {
  Record record;
  for_each_streams_form([&]<class F>(F) {
    if (const auto* part = std::get_if<std::optional<typename F::Part>>(&change.value)) {
      typename F::Key key;
      key.group_id = change.group;
      if constexpr (std::derived_from<typename F::Key, MemberKey>) {
        key.member_id = change.member;
      }
      record = encode_record(key, *part ? std::optional(F::store(**part)) : std::nullopt);
    }
  });
  return record;
}

Result<std::optional<StreamsChange>> decode_streams_change(ByteView key,
                                                           std::optional<ByteView> value) {
  ByteReader in(key);
  const auto type = in.read<int16_t>();
  Result<std::optional<StreamsChange>> change = std::nullopt;
  for_each_streams_form([&]<class F>(F) {
    if (F::Key::schema.key == type) {
      change = decode_streams_record<F>(in.rest(), value);
    }
  });
  return change;
}

} // namespace beck::coordinator
