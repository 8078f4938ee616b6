#pragma once

#include "client/admin/configs.h"
#include "pipeline/definition/cluster_definition.h"

namespace beck::pipeline::definition {

/// Fails, with its line and the nearest name, at a setting or a quota that neither beck nor the
/// cluster knows. A broker would store an unknown setting of its own without a word. The cluster is
/// asked only about names that are not in beck's tables, such as those of another release.
Status check_setting_names(client::Admin& admin, const ClusterDefinition& cluster);

} // namespace beck::pipeline::definition
