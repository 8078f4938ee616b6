#pragma once

#include "cmd/cli/arguments.h"
#include "pipeline/plugin_properties.h"

namespace beck::cmd {

/// Those of the file that `file_flag` names, overridden by `from_flags`, overridden by the
/// KEY=VALUE pairs of `property_flag`.
Result<pipeline::PluginProperties> plugin_properties_from(const Arguments& arguments,
                                                          std::string_view file_flag,
                                                          Properties from_flags,
                                                          std::string_view property_flag);

} // namespace beck::cmd
