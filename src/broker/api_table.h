#pragma once

#include "server/dispatch.h"

namespace beck::broker {

/// The one table behind a broker's dispatch, version checks and ApiVersions.
std::span<const Api<Envelope>> served_apis();

} // namespace beck::broker
