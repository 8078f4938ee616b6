#pragma once

#include "controller/channel.h"
#include "server/request_context.h"

namespace beck::controller {

/// The client on whose behalf the controller is asked.
inline Caller caller_of(const server::RequestContext& context) {
  return {context.version(), context.header.client_id, context.peer->principal};
}

} // namespace beck::controller
