#include "protocol/api/offset_for_leader_epoch.h"

#include "broker/records/services.h"
#include "replica/cluster_view.h"
#include "replica/partition.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(RecordCall<OffsetForLeaderEpochRequest> call) {
  const auto view = call.services.view();
  OffsetForLeaderEpochResponse response;
  for (const auto& topic : call.request.topics) {
    response.topics.push_back({topic.topic});
    for (const auto& wanted : topic.partitions) {
      const auto hosted = view->find(topic.topic, wanted.partition);
      const auto found =
          hosted ? hosted->partition->end_of_epoch(wanted.leader_epoch, wanted.current_leader_epoch)
                 : hosted.error();
      const storage::EpochOffset end = found ? *found : storage::EpochOffset();
      response.topics.back().partitions.push_back(
          {found.code(), wanted.partition, end.epoch, end.offset});
    }
  }
  call.reply(response);
}

} // namespace beck::broker
