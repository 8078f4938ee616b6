#pragma once

#include "pipeline/copy/copy_planner.h"
#include "pipeline/copy/schema_carrier.h"

namespace beck::pipeline {

/// Decides what becomes of the schema ids in a plan's records. Null means that they stay as they
/// are, and if that may be wrong the plan gets a remark.
Result<std::unique_ptr<SchemaCarrier>> choose_schema_carrier(SourceCluster& source,
                                                             DestinationCluster& destination,
                                                             const CopyOptions& options,
                                                             bool is_one_cluster, CopyPlan& plan);

} // namespace beck::pipeline
