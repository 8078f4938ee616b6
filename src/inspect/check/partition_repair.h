#pragma once

#include "inspect/check/keeper.h"
#include "inspect/check/partition_check.h"

namespace beck::inspect {

/// Carries out the plan of a partition that is to be mended.
Status mend_partition(const Survey& survey, const PartitionCheck& check, Keeper& keeper);

/// Takes out its segments and all that describes them.
Status empty_partition(const PartitionCheck& check, Keeper& keeper);

} // namespace beck::inspect
