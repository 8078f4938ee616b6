#include "broker/api_table.h"

#include "broker/handler.h"
#include "protocol/message_list.h"

#include <algorithm>

namespace beck::broker {
namespace {

using namespace protocol;

/// Who sees to it that a caller gets only what its ACLs allow.
enum class Checker : uint8_t {
  nobody,
  /// A function in guards/.
  guard,
  /// The handler, with the call's `access`, where the answer depends on more than the request.
  handler,
  /// The controller, to which it is passed on with the caller's name (controller/permissions.h).
  controller,
};

template <class Request, Checker checker> void serve(Envelope envelope, ByteReader& body) {
  Call<Request> call{std::move(envelope), {}};
  if (const Status decoded = decode_into(call.request, call.version(), body); !decoded) {
    call.slot.finish(decoded.error());
    return;
  }
  if constexpr (checker == Checker::guard) {
    if (const auto refusal = call.access.is_unlimited() ? std::nullopt : guard(call)) {
      call.reply(*refusal);
      return;
    }
  }
  handle(std::move(call));
}

template <class Request, Checker checker>
constexpr Api<Envelope> api{&Request::schema, serve<Request, checker>};

constexpr Api<Envelope> apis[] = {
    api<ProduceRequest, Checker::guard>,
    api<FetchRequest, Checker::handler>,
    api<ListOffsetsRequest, Checker::guard>,
    api<MetadataRequest, Checker::handler>,
    api<OffsetCommitRequest, Checker::guard>,
    api<OffsetFetchRequest, Checker::guard>,
    api<FindCoordinatorRequest, Checker::guard>,
    api<JoinGroupRequest, Checker::guard>,
    api<HeartbeatRequest, Checker::guard>,
    api<LeaveGroupRequest, Checker::guard>,
    api<SyncGroupRequest, Checker::guard>,
    api<DescribeGroupsRequest, Checker::guard>,
    api<ListGroupsRequest, Checker::guard>,
    api<SaslHandshakeRequest, Checker::nobody>,
    api<ApiVersionsRequest, Checker::nobody>,
    api<CreateTopicsRequest, Checker::controller>,
    api<DeleteTopicsRequest, Checker::controller>,
    api<DeleteRecordsRequest, Checker::guard>,
    api<InitProducerIdRequest, Checker::guard>,
    api<OffsetForLeaderEpochRequest, Checker::guard>,
    api<AddPartitionsToTxnRequest, Checker::guard>,
    api<AddOffsetsToTxnRequest, Checker::guard>,
    api<EndTxnRequest, Checker::guard>,
    api<WriteTxnMarkersRequest, Checker::guard>,
    api<TxnOffsetCommitRequest, Checker::guard>,
    api<DescribeAclsRequest, Checker::guard>,
    api<CreateAclsRequest, Checker::controller>,
    api<DeleteAclsRequest, Checker::controller>,
    api<DescribeConfigsRequest, Checker::handler>,
    api<AlterConfigsRequest, Checker::controller>,
    api<AlterReplicaLogDirsRequest, Checker::guard>,
    api<DescribeLogDirsRequest, Checker::guard>,
    api<SaslAuthenticateRequest, Checker::nobody>,
    api<CreatePartitionsRequest, Checker::controller>,
    api<DeleteGroupsRequest, Checker::guard>,
    api<ElectLeadersRequest, Checker::controller>,
    api<IncrementalAlterConfigsRequest, Checker::controller>,
    api<AlterPartitionReassignmentsRequest, Checker::controller>,
    api<ListPartitionReassignmentsRequest, Checker::controller>,
    api<OffsetDeleteRequest, Checker::guard>,
    api<DescribeClientQuotasRequest, Checker::guard>,
    api<AlterClientQuotasRequest, Checker::controller>,
    api<DescribeUserScramCredentialsRequest, Checker::guard>,
    api<AlterUserScramCredentialsRequest, Checker::controller>,
    api<DescribeQuorumRequest, Checker::controller>,
    api<UpdateFeaturesRequest, Checker::controller>,
    api<DescribeClusterRequest, Checker::handler>,
    api<DescribeProducersRequest, Checker::guard>,
    api<UnregisterBrokerRequest, Checker::controller>,
    api<DescribeTransactionsRequest, Checker::guard>,
    api<ListTransactionsRequest, Checker::guard>,
    api<ConsumerGroupHeartbeatRequest, Checker::guard>,
    api<ConsumerGroupDescribeRequest, Checker::guard>,
    api<ListConfigResourcesRequest, Checker::guard>,
    api<DescribeTopicPartitionsRequest, Checker::handler>,
    api<ShareGroupHeartbeatRequest, Checker::guard>,
    api<ShareGroupDescribeRequest, Checker::guard>,
    api<ShareFetchRequest, Checker::guard>,
    api<ShareAcknowledgeRequest, Checker::guard>,
    api<AddRaftVoterRequest, Checker::controller>,
    api<RemoveRaftVoterRequest, Checker::controller>,
    api<InitializeShareGroupStateRequest, Checker::guard>,
    api<ReadShareGroupStateRequest, Checker::guard>,
    api<WriteShareGroupStateRequest, Checker::guard>,
    api<DeleteShareGroupStateRequest, Checker::guard>,
    api<ReadShareGroupStateSummaryRequest, Checker::guard>,
    api<StreamsGroupHeartbeatRequest, Checker::guard>,
    api<StreamsGroupDescribeRequest, Checker::guard>,
    api<DescribeShareGroupOffsetsRequest, Checker::guard>,
    api<AlterShareGroupOffsetsRequest, Checker::guard>,
    api<DeleteShareGroupOffsetsRequest, Checker::guard>,
};
static_assert(std::ranges::is_sorted(apis, {}, &Api<Envelope>::key));

} // namespace

std::span<const Api<Envelope>> served_apis() {
  return apis;
}

} // namespace beck::broker
