#include "protocol/api/delete_groups.h"

#include "broker/handler.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<DeleteGroupsRequest> call) {
  const std::set<std::string> ids(call.request.groups_names.begin(),
                                  call.request.groups_names.end());
  const auto gathering = gather(std::move(call));
  gathering->response.results.reserve(ids.size());
  for (const std::string& id : ids) {
    auto& result = gathering->response.results.emplace_back();
    result.group_id = id;
    gathering->call.services.groups.run<ErrorCode>(
        id,
        [id](coordinator::GroupShard& shard, auto& effects) {
          return shard.delete_group(id, effects);
        },
        [gathering, &result](const Result<ErrorCode>& code) {
          result.error_code = code ? *code : code.code();
        });
  }
}

} // namespace beck::broker
