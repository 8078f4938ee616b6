#pragma once

#include "pipeline/consume/consumer_source.h"

namespace beck::pipeline {

/// For a source that starts at the end where it has no committed offset. It has partitions that
/// were added to its group's topics read from their beginning instead, and with `says_skipped` says
/// how many records the others skip. It fails only if the cluster cannot be reached.
Status prepare_start_at_end(ConsumerSource& source, bool says_skipped);

} // namespace beck::pipeline
