#include "protocol/api/list_groups.h"

#include "broker/handler.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<ListGroupsRequest> call) {
  const auto gathering = gather(std::move(call));
  gathering->call.services.groups.list(gathering->call.request, [gathering](auto groups) {
    // A shard that has moved is listed by its next coordinator.
    if (groups) {
      std::ranges::move(*groups, std::back_inserter(gathering->response.groups));
    } else if (groups.code() != ErrorCode::not_coordinator) {
      gathering->response.error_code = groups.code();
    }
  });
}

} // namespace beck::broker
