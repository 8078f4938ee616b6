#include "protocol/api/list_config_resources.h"

#include "broker/admin/services.h"
#include "protocol/constants.h"
#include "replica/cluster_view.h"

#include <algorithm>

namespace beck::broker {

using namespace protocol;

template <> void handle(AdminCall<ListConfigResourcesRequest> call) {
  const std::set<int8_t> known = {resource_type::topic, resource_type::broker,
                                  resource_type::broker_logger, resource_type::client_metrics,
                                  resource_type::group};
  std::set<int8_t> wanted(call.request.resource_types.begin(), call.request.resource_types.end());
  if (!std::ranges::includes(known, wanted)) {
    call.reply({.error_code = ErrorCode::unsupported_version});
    return;
  }
  // Version 0 lists only client metrics subscriptions.
  if (wanted.empty() && call.version() > 0) {
    wanted = known;
  }
  const auto view = call.services.view();
  ListConfigResourcesResponse response;
  for (const auto& [id, broker] : view->image->brokers) {
    if (wanted.contains(resource_type::broker) && !broker.fenced) {
      response.config_resources.push_back({std::to_string(id.value), resource_type::broker});
    }
  }
  if (wanted.contains(resource_type::topic)) {
    for (const metadata::Topic* topic : view->image->all_topics()) {
      response.config_resources.push_back({topic->name, resource_type::topic});
    }
  }
  if (wanted.contains(resource_type::group)) {
    view->image->group_configs.for_each([&](const std::string& group, const auto&) {
      response.config_resources.push_back({group, resource_type::group});
    });
  }
  call.reply(response);
}

} // namespace beck::broker
