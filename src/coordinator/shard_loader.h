#pragma once

#include "coordinator/state_machine.h"
#include "replica/partition.h"

namespace beck::coordinator {

/// Applies the batches of a shard, in order, to a machine that outlives it.
class ShardReplay {
public:
  explicit ShardReplay(StateMachine& machine) : machine_(machine) {}

  Status apply(const record::Batch& batch);

private:
  Status take(const record::Batch& batch, const record::Record& record);

  StateMachine& machine_;
  Buffer scratch_;
};

/// Replays a partition into a new machine, and returns the offset after its records. It waits for
/// the disk.
Result<Offset> load_shard(replica::Partition& partition, StateMachine& machine);

} // namespace beck::coordinator
