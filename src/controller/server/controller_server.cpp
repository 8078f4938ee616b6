#include "controller/server/controller_server.h"

namespace beck::controller {

ControllerServer::ControllerServer(net::EventLoop& accepting_loop,
                                   std::vector<server::BoundListener> listeners,
                                   ControllerServices services, server::SharedLimits& limits,
                                   size_t max_connections)
    : services_(std::move(services)),
      server_(accepting_loop, std::move(listeners),
              {.limits = limits,
               .image = [this] { return services_.quorum.status().image; },
               .on_request =
                   [this](server::RequestContext context, ByteView frame) {
                     server::dispatch(controller_apis(), std::move(context), services_, frame);
                   }},
              {.thread_name = "beck-controller",
               .node_id = services_.node_id,
               .settings = services_.settings,
               .max_connections = max_connections}) {}

} // namespace beck::controller
