#pragma once

#include "broker/handler.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

/// Answers ConsumerGroupDescribe and its like with `describe(GroupShard&, id, Effects&)`.
template <class Request> void describe_each_group(Call<Request> call, auto describe) {
  using Described = typename Request::Response::DescribedGroup;
  const auto gathering = gather(std::move(call));
  std::vector<std::string>& ids = gathering->call.request.group_ids;
  std::set<std::string> seen;
  std::erase_if(ids, [&](const std::string& id) { return !seen.insert(id).second; });
  gathering->response.groups.resize(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    gathering->call.services.groups.template run<Described>(
        ids[i],
        [id = ids[i], describe](coordinator::GroupShard& shard,
                                coordinator::Effects& effects) -> Result<Described> {
          return id.empty() ? Error{ErrorCode::invalid_group_id} : describe(shard, id, effects);
        },
        [gathering, &id = ids[i], i](Result<Described> found) {
          Described& group = gathering->response.groups[i] = or_error(std::move(found));
          group.group_id = id;
          if (group.error_code == ErrorCode::none &&
              gathering->call.request.include_authorized_operations) {
            group.authorized_operations =
                gathering->call.access.operations_on(security::ResourceType::group, id);
          }
        });
  }
}

} // namespace beck::broker
