#pragma once

#include "coordinator/share/share_state.h"
#include "coordinator/state_machine.h"

namespace beck::coordinator {

/// The states that belong to one partition of __share_group_state. Every operation answers with the
/// state as it was before, with its batches only for read_state().
class ShareShard final : public StateMachine {
public:
  struct Limits {
    int64_t updates_per_snapshot = 0;
    int64_t prune_interval_ms = 0;
  };

  explicit ShareShard(Limits limits) : limits_(limits) {}

  Status apply(ByteView key, std::optional<ByteView> value) override;
  void on_loaded(Effects& effects) override;
  /// The topic is not compacted, so from time to time the shard restates everything.
  void on_timer(const std::string& key, Effects& effects) override;

  Result<ShareState> initialize(const ShareKey& key, int32_t state_epoch, Offset start,
                                Effects& effects) const;
  /// Fences earlier leaders of the partition, unless the epoch is unset.
  Result<ShareState> read_state(const ShareKey& key, LeaderEpoch leader_epoch,
                                Effects& effects) const;
  Result<ShareState> update(const ShareKey& key, const ShareUpdate& update, Effects& effects) const;
  Result<ShareState> summarise(const ShareKey& key, Effects& effects) const;
  Result<ShareState> remove(const ShareKey& key, Effects& effects) const;
  void forget_topics(const std::set<Uuid>& topics, Effects& effects) const;

private:
  struct Stored {
    ShareState state;
    int64_t update_count = 0;
  };

  /// Fails unless the partition has a state, which these epochs may change.
  Result<const Stored*> find(const ShareKey& key, LeaderEpoch leader_epoch, int32_t state_epoch,
                             const Effects& effects) const;
  void write(const ShareKey& key, const Stored& stored, const protocol::ShareUpdateValue& update,
             Effects& effects) const;

  const Limits limits_;
  std::map<ShareKey, Stored> states_;
  int64_t records_since_snapshot_ = 0;
  /// The log is pruned one round behind, so it takes another round to be rid of a busy spell.
  bool needs_snapshot_ = false;
};

} // namespace beck::coordinator
