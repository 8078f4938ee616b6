#pragma once

#include "cmd/cli/arguments.h"

// How a group tool chooses the function for its action.

namespace beck::cmd::groups {

using Action = Status (*)(const Arguments&, Output&);

/// Runs the action of the first flag that was given, or else `list`.
inline Status run_action(std::initializer_list<std::pair<std::string_view, Action>> actions,
                         Action list, const Arguments& arguments, Output& output) {
  for (const auto& [flag, action] : actions) {
    if (arguments.has(flag)) {
      return action(arguments, output);
    }
  }
  return list(arguments, output);
}

} // namespace beck::cmd::groups
