#pragma once

#include "cmd/cli/admin_connection.h"

namespace beck::cmd {

constexpr Flag bootstrap_controller_flag = {
    .name = "bootstrap-controller",
    .letter = 'C',
    .value = "HOST:PORT",
    .help = "Connect to this KRaft controller instead of a broker."};

inline constexpr Flag only_bootstrap_controller_flag[] = {bootstrap_controller_flag};

/// As connect_admin(), for a tool that also has --bootstrap-controller.
inline Result<std::unique_ptr<client::Admin>> connect_to_any_node(const Arguments& arguments) {
  BECK_TRY(arguments.at_most_one_of({"bootstrap-server", "bootstrap-controller"}));
  if (arguments.has("bootstrap-controller")) {
    return connect_admin(arguments, {}, client::Admin::Endpoint::controllers);
  }
  return connect_admin(arguments);
}

} // namespace beck::cmd
