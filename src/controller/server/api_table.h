#pragma once

#include "controller/server/call.h"
#include "server/dispatch.h"

namespace beck::broker {

/// The one table behind a controller's dispatch, version checks and ApiVersions.
std::span<const Api<ControllerArrival>> controller_apis();

} // namespace beck::broker
