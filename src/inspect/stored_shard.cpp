#include "inspect/stored_shard.h"

#include "coordinator/shard_loader.h"

namespace beck::inspect {

Status replay_shard(StoredLog& log, coordinator::StateMachine& machine) {
  coordinator::ShardReplay replay(machine);
  return log.visit(log.start_offset(), [&](const record::Batch& batch) -> Result<bool> {
    const Status applied = replay.apply(batch);
    return applied ? Result<bool>(true) : applied.error().within(log.replica().path);
  });
}

} // namespace beck::inspect
