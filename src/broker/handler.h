#pragma once

#include "broker/call.h"
#include "broker/services.h"

namespace beck::broker {

/// Each file in handlers/ defines this for one API, and api_table.cpp lists it. It is called on the
/// connection's loop, where it must not block.
template <class Request> void handle(Call<Request> call);

/// ApiVersions at a version from the future, which is answered so that the client can step down.
void refuse_api_versions(Envelope envelope);

} // namespace beck::broker
