#pragma once

#include "config/properties.h"

namespace beck::config {

/// TOML, flattened: the names of tables and keys are joined with dots, and arrays with commas.
Result<Properties> parse_toml(ByteView contents);

/// A broker's settings. The file is TOML if its name ends in ".toml" and properties if in
/// ".properties"; any other is TOML if it parses as that. Errors name the file.
Result<Properties> read_settings_file(const std::string& path);

} // namespace beck::config
