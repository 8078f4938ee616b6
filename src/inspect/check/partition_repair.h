#pragma once

#include "inspect/check/backup_editor.h"
#include "inspect/check/partition_check.h"

namespace beck::inspect {

/// Carries out the plan of a partition that is to be repaired in place.
Status repair_partition(const Survey& survey, const PartitionCheck& check, BackupEditor& editor);

/// Takes out its segments and all that describes them.
Status empty_partition(const PartitionCheck& check, BackupEditor& editor);

} // namespace beck::inspect
