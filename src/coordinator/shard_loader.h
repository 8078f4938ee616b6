#pragma once

#include "coordinator/state_machine.h"
#include "replica/partition.h"

namespace beck::coordinator {

/// Applies a partition's records to a new machine, and returns the offset after them. A record
/// written in a transaction counts from its commit marker. It waits for the disk.
Result<Offset> load_shard(replica::Partition& partition, StateMachine& machine);

} // namespace beck::coordinator
