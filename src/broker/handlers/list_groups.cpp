#include "protocol/api/list_groups.h"

#include "broker/handler.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<ListGroupsRequest> call) {
  const auto gathering = gather(std::move(call));
  gathering->call.services.groups.list(gathering->call.request, [gathering](auto groups) {
    auto& all = gathering->response.groups;
    all.insert(all.end(), groups.begin(), groups.end());
  });
}

} // namespace beck::broker
