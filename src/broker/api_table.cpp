#include "broker/api_table.h"

#include "broker/handler.h"
#include "protocol/message_list.h"

#include <algorithm>

namespace beck::broker {
namespace {

using namespace protocol;

template <class Request> void serve(Envelope envelope, ByteReader& body) {
  Call<Request> call{std::move(envelope), {}};
  if (const Status decoded = decode_into(call.request, call.version(), body); !decoded) {
    call.slot.finish(decoded.error());
    return;
  }
  handle(std::move(call));
}

template <class Request> constexpr Api api{&Request::schema, serve<Request>};

constexpr Api apis[] = {
    api<ProduceRequest>,
    api<FetchRequest>,
    api<ListOffsetsRequest>,
    api<MetadataRequest>,
    api<OffsetCommitRequest>,
    api<OffsetFetchRequest>,
    api<FindCoordinatorRequest>,
    api<JoinGroupRequest>,
    api<HeartbeatRequest>,
    api<LeaveGroupRequest>,
    api<SyncGroupRequest>,
    api<DescribeGroupsRequest>,
    api<ListGroupsRequest>,
    api<ApiVersionsRequest>,
    api<CreateTopicsRequest>,
    api<DeleteTopicsRequest>,
    api<DeleteRecordsRequest>,
    api<InitProducerIdRequest>,
    api<OffsetForLeaderEpochRequest>,
    api<AddPartitionsToTxnRequest>,
    api<AddOffsetsToTxnRequest>,
    api<EndTxnRequest>,
    api<WriteTxnMarkersRequest>,
    api<TxnOffsetCommitRequest>,
    api<DescribeConfigsRequest>,
    api<AlterConfigsRequest>,
    api<AlterReplicaLogDirsRequest>,
    api<DescribeLogDirsRequest>,
    api<CreatePartitionsRequest>,
    api<DeleteGroupsRequest>,
    api<ElectLeadersRequest>,
    api<IncrementalAlterConfigsRequest>,
    api<AlterPartitionReassignmentsRequest>,
    api<ListPartitionReassignmentsRequest>,
    api<OffsetDeleteRequest>,
    api<DescribeQuorumRequest>,
    api<UpdateFeaturesRequest>,
    api<DescribeClusterRequest>,
    api<DescribeProducersRequest>,
    api<UnregisterBrokerRequest>,
    api<DescribeTransactionsRequest>,
    api<ListTransactionsRequest>,
    api<ConsumerGroupHeartbeatRequest>,
    api<ConsumerGroupDescribeRequest>,
    api<ListConfigResourcesRequest>,
    api<DescribeTopicPartitionsRequest>,
    api<ShareGroupHeartbeatRequest>,
    api<ShareGroupDescribeRequest>,
    api<ShareFetchRequest>,
    api<ShareAcknowledgeRequest>,
    api<InitializeShareGroupStateRequest>,
    api<ReadShareGroupStateRequest>,
    api<WriteShareGroupStateRequest>,
    api<DeleteShareGroupStateRequest>,
    api<ReadShareGroupStateSummaryRequest>,
    api<StreamsGroupHeartbeatRequest>,
    api<StreamsGroupDescribeRequest>,
    api<DescribeShareGroupOffsetsRequest>,
    api<AlterShareGroupOffsetsRequest>,
    api<DeleteShareGroupOffsetsRequest>,

};

constexpr int16_t key_of(const Api& served) {
  return served.schema->key;
}
static_assert(std::ranges::is_sorted(apis, {}, key_of));

} // namespace

std::span<const Api> served_apis() {
  return apis;
}

void dispatch(Envelope envelope, ByteView frame) {
  // The header's own version follows from its first two fields.
  ByteReader peek(frame);
  const auto key = peek.read<int16_t>();
  const auto version = peek.read<Version>();
  const Api* served = std::ranges::lower_bound(apis, key, {}, key_of);
  if (peek.failed() || served == std::end(apis) || key_of(*served) != key) {
    envelope.slot.finish(failure("beck does not serve the API with the key {}", key));
    return;
  }
  const Schema& schema = *served->schema;
  ByteReader in(frame);
  if (const Status header =
          decode_into(envelope.header, request_header_version(schema, version), in);
      !header) {
    envelope.slot.finish(header.error());
  } else if (schema.has(version)) {
    served->serve(std::move(envelope), in);
  } else if (key == ApiVersionsRequest::schema.key) {
    refuse_api_versions(std::move(envelope));
  } else {
    envelope.slot.finish(failure("it sent {} version {}, and beck, like Kafka 4, serves {} to {}",
                                 schema.name, version, schema.oldest, schema.newest));
  }
}

} // namespace beck::broker
