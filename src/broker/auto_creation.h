#pragma once

#include "base/callback.h"
#include "broker/services.h"

#include <vector>

namespace beck::broker {

/// Creates topics because a client has asked about them: internal ones in their own shape, and the
/// rest with the defaults. `done` runs on another thread, when the view has those that could be
/// made.
void create_missing_topics(Services& services, const std::vector<std::string>& names, Task done);

} // namespace beck::broker
