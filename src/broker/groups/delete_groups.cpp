#include "protocol/api/delete_groups.h"

#include "broker/share/share_states.h"
#include "coordinator/group/group_coordinator.h"

namespace beck::broker {

using namespace protocol;
using namespace coordinator;

namespace {

/// A share group takes two rounds, with its state deleted between them.
void delete_group(Services& services, const std::string& id, Callback<void(ErrorCode)> done) {
  services.groups.run<PartitionSet>(
      id, [id](GroupShard& shard, Effects& effects) { return shard.delete_group(id, effects); },
      [&services, id, done = std::move(done)](const Result<PartitionSet>& shared) mutable {
        if (!shared || shared->empty()) {
          done(shared.code());
          return;
        }
        delete_share_states(services, id, *shared,
                            [&services, id, done = std::move(done)](const Status& outcome) mutable {
                              outcome ? delete_group(services, id, std::move(done))
                                      : done(outcome.code());
                            });
      });
}

} // namespace

template <> void handle(Call<DeleteGroupsRequest> call) {
  const std::set<std::string> ids(call.request.groups_names.begin(),
                                  call.request.groups_names.end());
  const auto gathering = gather(std::move(call));
  gathering->response.results.reserve(ids.size());
  for (const std::string& id : ids) {
    auto& result = gathering->response.results.emplace_back();
    result.group_id = id;
    delete_group(gathering->call.services, id,
                 [gathering, &result](ErrorCode code) { result.error_code = code; });
  }
}

} // namespace beck::broker
