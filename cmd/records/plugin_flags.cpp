#include "cmd/records/plugin_flags.h"

namespace beck::cmd {

Result<pipeline::PluginProperties> plugin_properties_from(const Arguments& arguments,
                                                          std::string_view file_flag,
                                                          Properties from_flags,
                                                          std::string_view property_flag) {
  BECK_ASSIGN(Properties properties, arguments.properties(property_flag));
  properties.merge(from_flags);
  if (const auto path = arguments.value(file_flag)) {
    BECK_ASSIGN(Properties from_file, read_properties(*path));
    properties.merge(from_file);
  }
  return pipeline::PluginProperties(std::move(properties));
}

} // namespace beck::cmd
