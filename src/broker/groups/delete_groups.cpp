#include "protocol/api/delete_groups.h"

#include "broker/groups/services.h"
#include "broker/joined_reply.h"
#include "broker/share/group_states.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;
using namespace coordinator;

namespace {

/// A share group takes two rounds, with its state deleted between them.
void delete_group(const GroupServices& services, const std::string& id,
                  Callback<void(ErrorCode)> done) {
  services.groups.run<PartitionSet>(
      id, [id](GroupShard& shard, Effects& effects) { return shard.delete_group(id, effects); },
      [&services, id, done = std::move(done)](const Result<PartitionSet>& shared) mutable {
        if (!shared || shared->empty()) {
          done(shared.code());
          return;
        }
        services.share_group_states.remove(
            id, *shared, [&services, id, done = std::move(done)](const Status& outcome) mutable {
              outcome ? delete_group(services, id, std::move(done)) : done(outcome.code());
            });
      });
}

} // namespace

template <> void handle(GroupCall<DeleteGroupsRequest> call) {
  const std::set<std::string> ids(call.request.groups_names.begin(),
                                  call.request.groups_names.end());
  const JoinedReply reply(std::move(call));
  reply->response.results.reserve(ids.size());
  for (const std::string& id : ids) {
    auto& result = reply->response.results.emplace_back();
    result.group_id = id;
    delete_group(reply->call.services, id,
                 reply.part([&result](ErrorCode code) { result.error_code = code; }));
  }
  reply.close();
}

} // namespace beck::broker
