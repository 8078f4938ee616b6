#include "broker/handler.h"
#include "metadata/config_description.h"
#include "replica/cluster_view.h"

namespace beck::broker {

template <> void handle(Call<protocol::DescribeConfigsRequest> call) {
  const auto view = call.services.view();
  call.reply(describe_configs(call.request, *view->image, view->settings, call.services.node_id,
                              call.access));
}

} // namespace beck::broker
