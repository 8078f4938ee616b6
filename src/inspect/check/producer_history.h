#pragma once

#include "storage/producer_state.h"

namespace beck::inspect {

/// The producers at the start of a log whose first segment has this base offset, by the snapshot
/// there. None if that is missing or damaged.
storage::ProducerState producers_at_start(const std::string& directory, Offset base_offset);

} // namespace beck::inspect
