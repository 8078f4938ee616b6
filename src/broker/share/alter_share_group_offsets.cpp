#include "protocol/api/alter_share_group_offsets.h"

#include "broker/share/group_states.h"
#include "broker/share/services.h"
#include "coordinator/group/group_coordinator.h"
#include "replica/cluster_view.h"

namespace beck::broker {

using namespace protocol;
using namespace coordinator;

template <> void handle(ShareCall<AlterShareGroupOffsetsRequest> call) {
  const ShareServices& services = call.services;
  const std::string id = call.request.group_id;
  if (id.empty()) {
    call.reply({.error_code = ErrorCode::invalid_group_id});
    return;
  }
  const auto image = services.view()->image;
  AlterShareGroupOffsetsResponse response;
  std::map<PartitionId, Offset> offsets;
  for (const auto& [name, partitions] : call.request.topics) {
    const metadata::Topic* topic = image->topics.find(name);
    response.responses.push_back({name, topic != nullptr ? topic->id : Uuid()});
    for (const auto& [index, offset] : partitions) {
      auto& answer = response.responses.back().partitions.emplace_back(
          AlterShareGroupOffsetsResponse::Partition{index});
      if (topic == nullptr || index < 0 || index >= std::ssize(topic->partitions)) {
        set_error(answer,
                  failure(ErrorCode::unknown_topic_or_partition, "there is no such partition"));
      } else {
        offsets[{topic->id, index}] = offset;
      }
    }
  }
  auto finish = [call = std::move(call),
                 response = std::move(response)](const Status& outcome) mutable {
    call.reply(outcome ? response : or_error<AlterShareGroupOffsetsResponse>(outcome.error()));
  };
  services.groups.run<Initialization>(
      id,
      [id, offsets = std::move(offsets)](GroupShard& shard,
                                         Effects& effects) -> Result<Initialization> {
        BECK_ASSIGN(ShareGroup* const group, shard.share_group(id, true));
        return group->begin_resetting(offsets, effects);
      },
      [&services, id, finish = std::move(finish)](Result<Initialization> begun) mutable {
        if (begun) {
          services.share_group_states.initialize(id, *std::move(begun), std::move(finish));
        } else {
          finish(begun.error());
        }
      });
}

} // namespace beck::broker
