#include "protocol/api/describe_producers.h"

#include "broker/records/services.h"
#include "protocol/topic_name.h"
#include "replica/cluster_view.h"
#include "replica/partition.h"

namespace beck::broker {

using namespace protocol;

namespace {

using DescribedPartition = DescribeProducersResponse::Partition;

Result<DescribedPartition> describe(const replica::ClusterView& view, const std::string& topic,
                                    int32_t index) {
  BECK_TRY(check_topic_name(topic));
  BECK_ASSIGN(const replica::LocalReplica hosted, view.find(topic, index));
  BECK_ASSIGN(const auto producers, hosted.partition->producers());
  DescribedPartition described;
  for (const storage::ProducerSnapshotEntry& each : producers) {
    described.active_producers.push_back({each.producer_id, each.epoch.value, each.last_sequence,
                                          each.timestamp, each.coordinator_epoch,
                                          each.transaction_first_offset});
  }
  return described;
}

} // namespace

template <> void handle(RecordCall<DescribeProducersRequest> call) {
  const auto view = call.services.view();
  DescribeProducersResponse response;
  // Each is answered once, or a small request could ask for an endless answer.
  std::set<std::pair<std::string_view, int32_t>> seen;
  for (const auto& [name, indexes] : call.request.topics) {
    response.topics.push_back({name});
    for (const int32_t index : indexes) {
      if (seen.emplace(name, index).second) {
        response.topics.back().partitions.push_back(or_error(describe(*view, name, index)));
        response.topics.back().partitions.back().partition_index = index;
      }
    }
  }
  call.reply(response);
}

} // namespace beck::broker
