#include "broker/admin/services.h"
#include "broker/api_table.h"
#include "broker/forwarder.h"
#include "replica/cluster_view.h"
#include "server/api_listing.h"

namespace beck::broker {

template <> void handle(AdminCall<protocol::ApiVersionsRequest> call) {
  call.reply(server::list_apis(call, served_apis(), *call.services.view()->image,
                               call.services.controller.kraft_version()));
}

} // namespace beck::broker
