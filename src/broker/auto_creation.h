#pragma once

#include "base/callback.h"
#include "broker/services.h"

#include <vector>

namespace beck::broker {

/// Creates topics because a client has asked about them: internal ones in their own shape, and the
/// rest with the defaults. `done` runs on another thread, when the view has those that could be
/// made.
void create_missing_topics(Services& services, const std::vector<std::string>& names, Task done);

/// Runs `then` at once if a coordinator's topic exists, and otherwise after trying to create it.
void with_internal_topic(Services& services, std::string_view name, Task then);

} // namespace beck::broker
