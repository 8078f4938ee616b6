#include "protocol/api/delete_share_group_offsets.h"

#include "broker/share/group_states.h"
#include "broker/share/services.h"
#include "coordinator/group/group_coordinator.h"
#include "replica/cluster_view.h"

namespace beck::broker {

using namespace protocol;
using namespace coordinator;

namespace {

DeleteShareGroupOffsetsResponse answer(const DeleteShareGroupOffsetsRequest& request,
                                       const metadata::ClusterImage& image,
                                       const PartitionSet& deleted) {
  DeleteShareGroupOffsetsResponse response;
  for (const auto& [name] : request.topics) {
    const metadata::Topic* topic = image.topics.find(name);
    if (topic != nullptr && deleted.contains({topic->id, 0})) {
      response.responses.push_back({name, topic->id});
    } else {
      // Kafka's script prints these words.
      response.responses.push_back({name, Uuid(), ErrorCode::unknown_topic_or_partition,
                                    topic != nullptr
                                        ? "There is no offset information to delete."
                                        : "This server does not host this topic-partition."});
    }
  }
  return response;
}

} // namespace

template <> void handle(ShareCall<DeleteShareGroupOffsetsRequest> call) {
  const ShareServices& services = call.services;
  const std::string id = call.request.group_id;
  if (id.empty()) {
    call.reply({.error_code = ErrorCode::invalid_group_id});
    return;
  }
  const auto image = services.view()->image;
  std::set<Uuid> topics;
  for (const auto& [name] : call.request.topics) {
    if (const metadata::Topic* topic = image->topics.find(name)) {
      topics.insert(topic->id);
    }
  }
  services.groups.run<PartitionSet>(
      id,
      [id, topics](GroupShard& shard, Effects& effects) -> Result<PartitionSet> {
        BECK_ASSIGN(ShareGroup* const group, shard.share_group(id));
        return group->begin_deleting(topics, effects);
      },
      [&services, id, image,
       call = std::move(call)](const Result<PartitionSet>& partitions) mutable {
        if (!partitions) {
          call.reply(or_error<DeleteShareGroupOffsetsResponse>(partitions.error()));
          return;
        }
        DeleteShareGroupOffsetsResponse response = answer(call.request, *image, *partitions);
        services.share_group_states.remove(
            id, *partitions,
            [call = std::move(call),
             response = std::move(response)](const Status& outcome) mutable {
              call.reply(outcome ? response
                                 : or_error<DeleteShareGroupOffsetsResponse>(outcome.error()));
            });
      });
}

} // namespace beck::broker
