#pragma once

#include "pipeline/definition/cluster_definition.h"

namespace beck::pipeline::definition {

/// The file that parse_definition() reads, sorted, and with a line for each setting so that it
/// diffs well. A topic's records are left out, and its schemas are under their subjects.
std::string to_toml(const ClusterDefinition& cluster);

} // namespace beck::pipeline::definition
