#pragma once

#include "broker/controller_call.h"
#include "broker/dispatch.h"

namespace beck::broker {

/// The one table behind a controller's dispatch, version checks and ApiVersions.
std::span<const Api<ControllerArrival>> controller_apis();

} // namespace beck::broker
