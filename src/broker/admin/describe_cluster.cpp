#include "protocol/api/describe_cluster.h"

#include "broker/admin/services.h"
#include "broker/endpoints.h"
#include "replica/cluster_view.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(AdminCall<DescribeClusterRequest> call) {
  constexpr int8_t brokers_endpoint = 1;
  constexpr int8_t controllers_endpoint = 2;
  const DescribeClusterRequest& request = call.request;
  if (request.endpoint_type != brokers_endpoint) {
    call.reply({.error_code = request.endpoint_type == controllers_endpoint
                                  ? ErrorCode::mismatched_endpoint_type
                                  : ErrorCode::unsupported_endpoint_type,
                .error_message = "this is a broker's listener, which describes only brokers"});
    return;
  }
  DescribeClusterResponse response{.cluster_id = call.services.cluster_id,
                                   .controller_id = call.services.node_id};
  const auto view = call.services.view();
  for (const auto& [id, broker] : view->image->brokers) {
    const auto address = address_of(broker, *call.peer);
    if (address && (!broker.fenced || request.include_fenced_brokers)) {
      response.brokers.push_back({id, address->host, address->port, broker.rack, broker.fenced});
    }
  }
  if (request.include_cluster_authorized_operations) {
    response.cluster_authorized_operations = call.access.operations_on_cluster();
  }
  call.reply(response);
}

} // namespace beck::broker
