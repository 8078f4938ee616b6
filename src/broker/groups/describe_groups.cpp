#include "protocol/api/describe_groups.h"

#include "broker/handler.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;

namespace {

using DescribedGroup = DescribeGroupsResponse::DescribedGroup;

/// Before this, a group that does not exist is only described as dead.
constexpr Version reports_unknown_group_since = 6;

DescribedGroup entry_for(const Call<DescribeGroupsRequest>& call, const std::string& id,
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

template <> void handle(Call<DescribeGroupsRequest> call) {
  const auto gathering = gather(std::move(call));
  std::vector<std::string>& ids = gathering->call.request.groups;
  std::set<std::string> seen;
  std::erase_if(ids, [&](const std::string& id) { return !seen.insert(id).second; });
  gathering->response.groups.resize(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    gathering->call.services.groups.run<DescribedGroup>(
        ids[i], [id = ids[i]](coordinator::GroupShard& shard, auto&) { return shard.describe(id); },
        [gathering, &id = ids[i], i](const Result<DescribedGroup>& found) {
          gathering->response.groups[i] = entry_for(gathering->call, id, found);
        });
  }
}

} // namespace beck::broker
