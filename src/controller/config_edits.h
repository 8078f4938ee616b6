#pragma once

#include "config/properties.h"
#include "protocol/api/incremental_alter_configs.h"

namespace beck::controller {

using ConfigEdit = protocol::IncrementalAlterConfigsRequest::AlterableConfig;

/// Sets or removes one of a resource's settings, or changes its items. The value is not checked.
Status edit_config(int8_t resource_type, const ConfigEdit& change, Properties& configs);

} // namespace beck::controller
