#include "coordinator/share/share_shard.h"

#include "coordinator/record_codec.h"

namespace beck::coordinator {

using namespace protocol;

namespace {

constexpr int32_t unknown_count = -1;
constexpr int32_t any_state_epoch = -1;

void merge(ShareState& state, const ShareUpdateValue& update) {
  state.start_offset = update.start_offset != Offset() ? update.start_offset : state.start_offset;
  state.leader_epoch =
      update.leader_epoch != LeaderEpoch() ? update.leader_epoch : state.leader_epoch;
  state.delivery_complete_count = update.delivery_complete_count;
  auto& batches = state.state_batches;
  batches.insert(batches.end(), update.state_batches.begin(), update.state_batches.end());
  batches = combine(std::move(batches), state.start_offset);
}

Record snapshot_record(const ShareKey& key, const std::optional<ShareState>& state) {
  return encode_record(ShareSnapshotKey{key.group, key.partition.topic, key.partition.index},
                       state);
}

Record next_snapshot(const ShareKey& key, ShareState state, int64_t now_ms) {
  ++state.snapshot_epoch;
  state.write_timestamp = now_ms;
  return snapshot_record(key, state);
}

Status check_exists(const ShareKey& key, const Effects& effects) {
  if (key.partition.index < 0) {
    return failure(ErrorCode::invalid_request, "a partition's number cannot be negative");
  }
  return effects.cluster->has(key.partition)
             ? Status()
             : failure(ErrorCode::unknown_topic_or_partition, "there is no such partition");
}

ShareState summary_of(const ShareState& state) {
  return {state.snapshot_epoch, state.state_epoch, state.leader_epoch, state.start_offset,
          state.delivery_complete_count};
}

} // namespace

Status ShareShard::apply(ByteView key, std::optional<ByteView> value) {
  ByteReader in(key);
  const auto type = in.read<int16_t>();
  if (type != ShareSnapshotKey::schema.key && type != ShareUpdateKey::schema.key) {
    return {};
  }
  // The two keys differ only in their type.
  BECK_ASSIGN(ShareSnapshotKey fields, decode<ShareSnapshotKey>(in.rest(), 0));
  const ShareKey share{std::move(fields.group_id), {fields.topic_id, fields.partition}};
  ++records_since_snapshot_;
  if (!value) {
    states_.erase(share);
  } else if (type == ShareSnapshotKey::schema.key) {
    BECK_ASSIGN(ShareState state, decode_versioned<ShareState>(*value));
    states_[share] = {std::move(state)};
  } else {
    BECK_ASSIGN(const auto update, decode_versioned<ShareUpdateValue>(*value));
    Stored& stored = states_[share];
    merge(stored.state, update);
    ++stored.update_count;
  }
  return {};
}

void ShareShard::on_loaded(Effects& effects) {
  effects.wake_by("", effects.steady_ms + limits_.prune_interval_ms);
}

void ShareShard::on_timer(const std::string&, Effects& effects) {
  const bool was_busy = records_since_snapshot_ > std::ssize(states_);
  const bool restates = std::exchange(needs_snapshot_, was_busy) || was_busy;
  for (const auto& [key, stored] : states_) {
    if (!effects.cluster->has(key.partition)) { // Its topic went while no broker had this shard.
      effects.records.push_back(snapshot_record(key, std::nullopt));
    } else if (restates) {
      effects.records.push_back(next_snapshot(key, stored.state, effects.wall_ms));
    }
  }
  if (restates) {
    records_since_snapshot_ = 0;
    effects.supersedes_log = true;
  }
  on_loaded(effects);
}

Result<const ShareShard::Stored*> ShareShard::find(const ShareKey& key, LeaderEpoch leader_epoch,
                                                   int32_t state_epoch,
                                                   const Effects& effects) const {
  const auto found = states_.find(key);
  if (found == states_.end()) {
    return failure(ErrorCode::invalid_request, "the group has no state for this partition");
  }
  const ShareState& state = found->second.state;
  if (leader_epoch != LeaderEpoch() && leader_epoch < state.leader_epoch) {
    return failure(ErrorCode::fenced_leader_epoch, "the partition is at leader epoch {}",
                   state.leader_epoch);
  }
  if (state_epoch != any_state_epoch && state_epoch < state.state_epoch) {
    return failure(ErrorCode::fenced_state_epoch, "the state is at epoch {}", state.state_epoch);
  }
  BECK_TRY(check_exists(key, effects));
  return &found->second;
}

void ShareShard::write(const ShareKey& key, const Stored& stored, const ShareUpdateValue& update,
                       Effects& effects) const {
  if (stored.update_count < limits_.updates_per_snapshot) {
    effects.records.push_back(
        encode_record(ShareUpdateKey{key.group, key.partition.topic, key.partition.index},
                      std::optional(update)));
    return;
  }
  ShareState state = stored.state;
  merge(state, update);
  state.create_timestamp = effects.wall_ms;
  effects.records.push_back(next_snapshot(key, std::move(state), effects.wall_ms));
}

Result<ShareState> ShareShard::initialize(const ShareKey& key, int32_t state_epoch, Offset start,
                                          Effects& effects) const {
  BECK_TRY(check_exists(key, effects));
  ShareState state{-1,
                   state_epoch,
                   LeaderEpoch(0),
                   start,
                   start == Offset() ? unknown_count : 0,
                   effects.wall_ms};
  if (states_.contains(key)) {
    BECK_ASSIGN(const Stored* const stored, find(key, LeaderEpoch(), state_epoch, effects));
    state.snapshot_epoch = stored->state.snapshot_epoch;
  }
  effects.records.push_back(next_snapshot(key, std::move(state), effects.wall_ms));
  return summarise(key, effects);
}

Result<ShareState> ShareShard::read_state(const ShareKey& key, LeaderEpoch leader_epoch,
                                          Effects& effects) const {
  BECK_ASSIGN(const Stored* const stored, find(key, leader_epoch, any_state_epoch, effects));
  const ShareState& state = stored->state;
  if (leader_epoch > state.leader_epoch) {
    write(key, *stored,
          {state.snapshot_epoch, leader_epoch, state.start_offset, state.delivery_complete_count},
          effects);
  }
  return state;
}

Result<ShareState> ShareShard::update(const ShareKey& key, const ShareUpdate& update,
                                      Effects& effects) const {
  BECK_ASSIGN(const Stored* const stored,
              find(key, update.leader_epoch, update.state_epoch, effects));
  const ShareState& state = stored->state;
  // Apache's leaders have several writes under way, and one that was retried can come after a
  // later one. Only a new state epoch takes the start back, or accepted records would come again.
  const bool is_overtaken = update.start_offset.is_set() &&
                            update.start_offset < state.start_offset &&
                            update.state_epoch <= state.state_epoch;
  const Offset start = is_overtaken ? state.start_offset : update.start_offset;
  write(key, *stored,
        {state.snapshot_epoch, state.leader_epoch, start,
         is_overtaken ? state.delivery_complete_count : update.delivery_complete_count,
         combine(update.state_batches, start)},
        effects);
  return summary_of(state);
}

Result<ShareState> ShareShard::summarise(const ShareKey& key, Effects& effects) const {
  BECK_TRY(check_exists(key, effects));
  const auto found = states_.find(key);
  return found != states_.end() ? summary_of(found->second.state)
                                : ShareState{.start_offset = Offset()};
}

Result<ShareState> ShareShard::remove(const ShareKey& key, Effects& effects) const {
  auto summary = summarise(key, effects);
  if (summary && states_.contains(key)) {
    effects.records.push_back(snapshot_record(key, std::nullopt));
  }
  return summary;
}

void ShareShard::forget_topics(const std::set<Uuid>& topics, Effects& effects) const {
  for (const auto& [key, stored] : states_) {
    if (topics.contains(key.partition.topic)) {
      effects.records.push_back(snapshot_record(key, std::nullopt));
    }
  }
}

} // namespace beck::coordinator
