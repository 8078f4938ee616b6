#include "broker/config_description.h"
#include "broker/handler.h"
#include "protocol/constants.h"
#include "replica/cluster_view.h"

namespace beck::broker {

using namespace protocol;

namespace {

Result<ConfigEntries> describe(const replica::ClusterView& view, NodeId self,
                               const DescribeConfigsRequest::Resource& resource) {
  const std::string& name = resource.resource_name;
  if (resource.resource_type == resource_type::topic) {
    return describe_topic_settings(*view.image, view.settings, name);
  }
  if (resource.resource_type == resource_type::group) {
    return describe_group_settings(*view.image, view.settings, name);
  }
  if (resource.resource_type != resource_type::broker) {
    return config::unsupported_resource(resource.resource_type);
  }
  if (!name.empty() && name != std::to_string(self.value)) {
    return failure(ErrorCode::invalid_request, "this is broker {}, and it describes only itself",
                   self);
  }
  return describe_broker_settings(view.settings, name.empty());
}

} // namespace

template <> void handle(Call<DescribeConfigsRequest> call) {
  const auto view = call.services.view();
  call.reply(describe_configs(call.request, [&](const DescribeConfigsRequest::Resource& resource) {
    return describe(*view, call.services.node_id, resource);
  }));
}

} // namespace beck::broker
