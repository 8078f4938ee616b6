#include "protocol/api/describe_groups.h"

#include "broker/groups/services.h"
#include "broker/joined_reply.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;

namespace {

using DescribedGroup = DescribeGroupsResponse::DescribedGroup;

/// Before this, a group that does not exist is only described as dead.
constexpr Version reports_unknown_group_since = 6;

DescribedGroup entry_for(const GroupCall<DescribeGroupsRequest>& call, const std::string& id,
                         const Result<DescribedGroup>& found) {
  DescribedGroup group = found ? *found : DescribedGroup{found.code(), {}, id};
  if (group.error_code == ErrorCode::group_id_not_found) {
    group.group_state = "Dead";
    group.error_message = found.error().message;
    if (call.version() < reports_unknown_group_since) {
      group.error_code = ErrorCode::none;
    }
  }
  if (group.error_code == ErrorCode::none && call.request.include_authorized_operations) {
    group.authorized_operations = call.access.operations_on(security::ResourceType::group, id);
  }
  return group;
}

} // namespace

template <> void handle(GroupCall<DescribeGroupsRequest> call) {
  const JoinedReply reply(std::move(call));
  std::vector<std::string>& ids = reply->call.request.groups;
  std::set<std::string> seen;
  std::erase_if(ids, [&](const std::string& id) { return !seen.insert(id).second; });
  reply->response.groups.resize(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    reply->call.services.groups.run<DescribedGroup>(
        ids[i], [id = ids[i]](coordinator::GroupShard& shard, auto&) { return shard.describe(id); },
        reply.part([reply, &id = ids[i], i](const Result<DescribedGroup>& found) {
          reply->response.groups[i] = entry_for(reply->call, id, found);
        }));
  }
  reply.close();
}

} // namespace beck::broker
