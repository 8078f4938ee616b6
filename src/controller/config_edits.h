#pragma once

#include "metadata/cluster_image.h"
#include "protocol/api/incremental_alter_configs.h"

namespace beck::controller {

using ConfigEdit = protocol::IncrementalAlterConfigsRequest::AlterableConfig;

/// Sets or removes one of a resource's settings, or changes its items. The value is not checked.
Status edit_config(int8_t resource_type, const ConfigEdit& change, Properties& configs);

/// INVALID_REQUEST if `name` cannot be set for `node`, which is an id or empty for all: it is for a
/// listener that is not there, or is a near miss (config/near_misses.h). `own` are the settings of
/// whoever checks.
Status check_broker_setting_name(const metadata::ClusterImage& image,
                                 const config::BrokerSettings& own, std::string_view node,
                                 const std::string& name);

} // namespace beck::controller
