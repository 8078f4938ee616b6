#pragma once

#include "broker/groups/services.h"
#include "broker/joined_reply.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

/// Answers ConsumerGroupDescribe and its like with `describe(GroupShard&, id, Effects&)`.
template <class Request> void describe_each_group(GroupCall<Request> call, auto describe) {
  using Described = typename Request::Response::DescribedGroup;
  const JoinedReply reply(std::move(call));
  std::vector<std::string>& ids = reply->call.request.group_ids;
  std::set<std::string> seen;
  std::erase_if(ids, [&](const std::string& id) { return !seen.insert(id).second; });
  reply->response.groups.resize(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    reply->call.services.groups.template run<Described>(
        ids[i],
        [id = ids[i], describe](coordinator::GroupShard& shard,
                                coordinator::Effects& effects) -> Result<Described> {
          return id.empty() ? Error{ErrorCode::invalid_group_id} : describe(shard, id, effects);
        },
        reply.part([reply, &id = ids[i], i](Result<Described> found) {
          Described& group = reply->response.groups[i] = or_error(std::move(found));
          group.group_id = id;
          if (group.error_code == ErrorCode::none &&
              reply->call.request.include_authorized_operations) {
            group.authorized_operations =
                reply->call.access.operations_on(security::ResourceType::group, id);
          }
        }));
  }
  reply.close();
}

} // namespace beck::broker
