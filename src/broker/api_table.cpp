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

template <class Request> constexpr Api<Envelope> api{&Request::schema, serve<Request>};

constexpr Api<Envelope> apis[] = {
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
    api<AddRaftVoterRequest>,
    api<RemoveRaftVoterRequest>,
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
static_assert(std::ranges::is_sorted(apis, {}, &Api<Envelope>::key));

} // namespace

std::span<const Api<Envelope>> served_apis() {
  return apis;
}

} // namespace beck::broker
