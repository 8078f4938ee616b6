#pragma once

#include "pipeline/definition/cluster_definition.h"

namespace beck::pipeline::definition {

/// It opens none of the files that `contents` names, whose relative paths start in `folder`. An
/// error starts with its line.
Result<ClusterDefinition> parse_definition(ByteView contents, const std::string& folder);

/// "-" is standard input. Errors name the file.
Result<ClusterDefinition> read_definition(const std::string& path);

/// Whether a setting stays out of the file, which is meant for version control.
bool is_secret_setting(std::string_view name, std::string_view value);

} // namespace beck::pipeline::definition
