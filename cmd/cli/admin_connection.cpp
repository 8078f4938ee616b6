#include "cmd/cli/admin_connection.h"

#include "cmd/cli/client_flags.h"

namespace beck::cmd {

Result<std::unique_ptr<client::Admin>>
connect_admin(const Arguments& arguments, Properties overrides, client::Admin::Endpoint endpoint) {
  BECK_ASSIGN(Properties properties, client_properties(arguments));
  overrides.merge(properties);
  return connect_admin_with(arguments, overrides, endpoint);
}

Result<std::unique_ptr<client::Admin>> connect_admin_with(const Arguments& arguments,
                                                          const Properties& properties,
                                                          client::Admin::Endpoint endpoint) {
  auto settings = client::ClientSettings::parse(properties);
  if (!settings) {
    return usage_error("{}", settings.error().message);
  }
  settings->local_cluster = arguments.local_cluster;
  return client::Admin::connect(*std::move(settings), endpoint);
}

} // namespace beck::cmd
