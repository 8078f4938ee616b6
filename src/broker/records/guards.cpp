#include "broker/authorization.h"
#include "broker/records/services.h"
#include "protocol/api/delete_records.h"
#include "protocol/api/describe_producers.h"
#include "protocol/api/list_offsets.h"
#include "protocol/api/offset_for_leader_epoch.h"
#include "protocol/api/produce.h"
#include "record/batch.h"

#include <algorithm>

// What reading, writing and deleting records needs. The handlers of Produce and Fetch check topics.

namespace beck::broker {

using namespace protocol;

template <> Refusal<ProduceRequest> guard(RecordCall<ProduceRequest>& call) {
  const auto& id = call.request.transactional_id;
  const auto is_transactional = [](const ProduceRequest::PartitionProduceData& data) {
    return data.records.view.size() >= record::header_bytes &&
           record::Batch(data.records.view).is_transactional();
  };
  const bool needs_id = id && std::ranges::any_of(call.request.topic_data, [&](const auto& topic) {
                          return std::ranges::any_of(topic.partition_data, is_transactional);
                        });
  const Status allowed =
      needs_id ? call.access.check(Operation::write, ResourceType::transactional_id, *id)
               : Status();
  if (!allowed) {
    ProduceResponse response;
    for (const auto& topic : call.request.topic_data) {
      response.responses.push_back({topic.name, topic.topic_id});
      for (const auto& data : topic.partition_data) {
        response.responses.back().partition_responses.push_back(
            {data.index, allowed.code(), Offset()});
      }
    }
    if (call.request.acks == 0) {
      call.slot.finish(allowed.error());
    }
    return response;
  }
  return std::nullopt;
}

template <> Refusal<ListOffsetsRequest> guard(RecordCall<ListOffsetsRequest>& call) {
  filter_authorized(call, call.request.topics, may(call.access, Operation::describe), refuse_topic);
  return std::nullopt;
}

template <>
Refusal<OffsetForLeaderEpochRequest> guard(RecordCall<OffsetForLeaderEpochRequest>& call) {
  if (!call.access.allows_on_cluster(Operation::cluster_action)) {
    filter_authorized(call, call.request.topics, may(call.access, Operation::describe),
                      [](auto& response, const auto& topic, const Error& error) {
                        response.topics.push_back({topic.topic});
                        refuse_partitions(response.topics.back(), topic.partitions, error);
                      });
  }
  return std::nullopt;
}

template <> Refusal<DeleteRecordsRequest> guard(RecordCall<DeleteRecordsRequest>& call) {
  filter_authorized(call, call.request.topics, may(call.access, Operation::remove),
                    [](auto& response, const auto& topic, const Error& error) {
                      refuse_topic(response, topic, error);
                      for (auto& partition : response.topics.back().partitions) {
                        partition.low_watermark = -1;
                      }
                    });
  // Even an empty request has the checkpoints written.
  return call.request.topics.empty() ? Refusal<DeleteRecordsRequest>(std::in_place) : std::nullopt;
}

template <> Refusal<DescribeProducersRequest> guard(RecordCall<DescribeProducersRequest>& call) {
  filter_authorized(call, call.request.topics, may(call.access, Operation::read),
                    [](auto& response, const auto& topic, const Error& error) {
                      response.topics.push_back({topic.name});
                      refuse_partitions(response.topics.back(), topic.partition_indexes, error);
                    });
  return std::nullopt;
}

} // namespace beck::broker
