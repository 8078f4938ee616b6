#include "broker/api_listing.h"
#include "broker/api_table.h"
#include "broker/forwarder.h"
#include "replica/cluster_view.h"

namespace beck::broker {

template <> void handle(Call<protocol::ApiVersionsRequest> call) {
  call.reply(list_apis(call, served_apis(), *call.services.view()->image,
                       call.services.controller.kraft_version()));
}

} // namespace beck::broker
