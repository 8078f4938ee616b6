#pragma once

#include "coordinator/state_machine.h"
#include "inspect/stored_log.h"

namespace beck::inspect {

/// Applies all of a partition of a coordinator's topic to a new machine.
Status replay_shard(StoredLog& log, coordinator::StateMachine& machine);

} // namespace beck::inspect
