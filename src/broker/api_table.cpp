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
  /// A function among its family's guards.
  guard,
  /// The handler, with the call's `access`, where the answer depends on more than the request.
  handler,
  /// The controller, to which it is passed on with the caller's name (controller/permissions.h).
  controller,
};

// The families, each in the folder of its name.
constexpr auto records = &BrokerServices::records;
constexpr auto groups = &BrokerServices::groups;
constexpr auto share = &BrokerServices::share;
constexpr auto transactions = &BrokerServices::transactions;
constexpr auto admin = &BrokerServices::admin;

template <class Request, auto family, Checker checker>
void serve(server::RequestContext&& context, const BrokerServices& services, ByteReader& body) {
  using Services = std::remove_cvref_t<decltype(services.*family)>;
  server::Call<Request, Services> call{std::move(context), services.*family};
  if (!server::decode_request(call, body)) {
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

template <class Request, auto family, Checker checker>
constexpr server::Api<BrokerServices> api{&Request::schema, serve<Request, family, checker>};

constexpr server::Api<BrokerServices> apis[] = {
    api<ProduceRequest, records, Checker::guard>,
    api<FetchRequest, records, Checker::handler>,
    api<ListOffsetsRequest, records, Checker::guard>,
    api<MetadataRequest, admin, Checker::handler>,
    api<OffsetCommitRequest, groups, Checker::guard>,
    api<OffsetFetchRequest, groups, Checker::guard>,
    api<FindCoordinatorRequest, groups, Checker::guard>,
    api<JoinGroupRequest, groups, Checker::guard>,
    api<HeartbeatRequest, groups, Checker::guard>,
    api<LeaveGroupRequest, groups, Checker::guard>,
    api<SyncGroupRequest, groups, Checker::guard>,
    api<DescribeGroupsRequest, groups, Checker::guard>,
    api<ListGroupsRequest, groups, Checker::guard>,
    api<SaslHandshakeRequest, admin, Checker::nobody>,
    api<ApiVersionsRequest, admin, Checker::nobody>,
    api<CreateTopicsRequest, admin, Checker::controller>,
    api<DeleteTopicsRequest, admin, Checker::controller>,
    api<DeleteRecordsRequest, records, Checker::guard>,
    api<InitProducerIdRequest, transactions, Checker::guard>,
    api<OffsetForLeaderEpochRequest, records, Checker::guard>,
    api<AddPartitionsToTxnRequest, transactions, Checker::guard>,
    api<AddOffsetsToTxnRequest, transactions, Checker::guard>,
    api<EndTxnRequest, transactions, Checker::guard>,
    api<WriteTxnMarkersRequest, transactions, Checker::guard>,
    api<TxnOffsetCommitRequest, groups, Checker::guard>,
    api<DescribeAclsRequest, admin, Checker::guard>,
    api<CreateAclsRequest, admin, Checker::controller>,
    api<DeleteAclsRequest, admin, Checker::controller>,
    api<DescribeConfigsRequest, admin, Checker::handler>,
    api<AlterConfigsRequest, admin, Checker::controller>,
    api<AlterReplicaLogDirsRequest, admin, Checker::guard>,
    api<DescribeLogDirsRequest, admin, Checker::guard>,
    api<SaslAuthenticateRequest, admin, Checker::nobody>,
    api<CreatePartitionsRequest, admin, Checker::controller>,
    api<DeleteGroupsRequest, groups, Checker::guard>,
    api<ElectLeadersRequest, admin, Checker::controller>,
    api<IncrementalAlterConfigsRequest, admin, Checker::controller>,
    api<AlterPartitionReassignmentsRequest, admin, Checker::controller>,
    api<ListPartitionReassignmentsRequest, admin, Checker::controller>,
    api<OffsetDeleteRequest, groups, Checker::guard>,
    api<DescribeClientQuotasRequest, admin, Checker::guard>,
    api<AlterClientQuotasRequest, admin, Checker::controller>,
    api<DescribeUserScramCredentialsRequest, admin, Checker::guard>,
    api<AlterUserScramCredentialsRequest, admin, Checker::controller>,
    api<DescribeQuorumRequest, admin, Checker::controller>,
    api<UpdateFeaturesRequest, admin, Checker::controller>,
    api<DescribeClusterRequest, admin, Checker::handler>,
    api<DescribeProducersRequest, records, Checker::guard>,
    api<UnregisterBrokerRequest, admin, Checker::controller>,
    api<DescribeTransactionsRequest, transactions, Checker::guard>,
    api<ListTransactionsRequest, transactions, Checker::guard>,
    api<ConsumerGroupHeartbeatRequest, groups, Checker::guard>,
    api<ConsumerGroupDescribeRequest, groups, Checker::guard>,
    api<ListConfigResourcesRequest, admin, Checker::guard>,
    api<DescribeTopicPartitionsRequest, admin, Checker::handler>,
    api<ShareGroupHeartbeatRequest, groups, Checker::guard>,
    api<ShareGroupDescribeRequest, groups, Checker::guard>,
    api<ShareFetchRequest, share, Checker::guard>,
    api<ShareAcknowledgeRequest, share, Checker::guard>,
    api<AddRaftVoterRequest, admin, Checker::controller>,
    api<RemoveRaftVoterRequest, admin, Checker::controller>,
    api<InitializeShareGroupStateRequest, share, Checker::guard>,
    api<ReadShareGroupStateRequest, share, Checker::guard>,
    api<WriteShareGroupStateRequest, share, Checker::guard>,
    api<DeleteShareGroupStateRequest, share, Checker::guard>,
    api<ReadShareGroupStateSummaryRequest, share, Checker::guard>,
    api<StreamsGroupHeartbeatRequest, groups, Checker::guard>,
    api<StreamsGroupDescribeRequest, groups, Checker::guard>,
    api<DescribeShareGroupOffsetsRequest, share, Checker::guard>,
    api<AlterShareGroupOffsetsRequest, share, Checker::guard>,
    api<DeleteShareGroupOffsetsRequest, share, Checker::guard>,
};
static_assert(std::ranges::is_sorted(apis, {}, &server::Api<BrokerServices>::key));

} // namespace

std::span<const server::Api<BrokerServices>> served_apis() {
  return apis;
}

} // namespace beck::broker
