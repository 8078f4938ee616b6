#include "broker/admin/services.h"
#include "metadata/config_description.h"
#include "replica/cluster_view.h"

namespace beck::broker {

template <> void handle(AdminCall<protocol::DescribeConfigsRequest> call) {
  const auto view = call.services.view();
  call.reply(metadata::describe_configs(call.request, *view->image, view->settings,
                                        call.services.node_id, call.access));
}

} // namespace beck::broker
