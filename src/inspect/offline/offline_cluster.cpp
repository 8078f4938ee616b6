#include "inspect/offline/answers.h"
#include "protocol/api/consumer_group_describe.h"
#include "protocol/api/describe_acls.h"
#include "protocol/api/describe_client_quotas.h"
#include "protocol/api/describe_configs.h"
#include "protocol/api/describe_groups.h"
#include "protocol/api/describe_producers.h"
#include "protocol/api/describe_topic_partitions.h"
#include "protocol/api/describe_transactions.h"
#include "protocol/api/describe_user_scram_credentials.h"
#include "protocol/api/fetch.h"
#include "protocol/api/find_coordinator.h"
#include "protocol/api/list_config_resources.h"
#include "protocol/api/list_groups.h"
#include "protocol/api/list_offsets.h"
#include "protocol/api/list_partition_reassignments.h"
#include "protocol/api/list_transactions.h"
#include "protocol/api/metadata.h"
#include "protocol/api/offset_fetch.h"
#include "protocol/api/streams_group_describe.h"
#include "protocol/framing.h"

namespace beck::inspect {
namespace {

using namespace protocol;

template <class Request>
Result<Bytes> serve(DirectoryContents& contents, ByteView frame, Version version) {
  ByteReader in(frame);
  RequestHeader header;
  BECK_TRY(decode_into(header, request_header_version(Request::schema, version), in));
  BECK_ASSIGN(const Request request, decode<Request>(in.rest(), version));
  BECK_ASSIGN(const auto response, respond(contents, request));
  BECK_ASSIGN(Outgoing out, encode_response(response, version, header.correlation_id));
  return std::move(out.bytes);
}

struct Api {
  int16_t key;
  Result<Bytes> (*serve)(DirectoryContents& contents, ByteView frame, Version version);
};

template <class Request> constexpr Api api{Request::schema.key, serve<Request>};

constexpr Api apis[] = {
    // metadata_answers.cpp
    api<MetadataRequest>,
    api<DescribeTopicPartitionsRequest>,
    api<ListPartitionReassignmentsRequest>,
    api<DescribeConfigsRequest>,
    api<ListConfigResourcesRequest>,
    api<DescribeAclsRequest>,
    api<DescribeClientQuotasRequest>,
    api<DescribeUserScramCredentialsRequest>,
    // record_answers.cpp
    api<ListOffsetsRequest>,
    api<FetchRequest>,
    // group_answers.cpp
    api<FindCoordinatorRequest>,
    api<ListGroupsRequest>,
    api<DescribeGroupsRequest>,
    api<ConsumerGroupDescribeRequest>,
    api<StreamsGroupDescribeRequest>,
    api<OffsetFetchRequest>,
    // transaction_answers.cpp
    api<ListTransactionsRequest>,
    api<DescribeTransactionsRequest>,
    api<DescribeProducersRequest>,
};

class DirectoryCluster final : public OfflineCluster {
public:
  DirectoryCluster(Survey survey, MissingPartitionPolicy absence)
      : contents_(std::move(survey), absence) {}

  Result<Bytes> answer(ByteView request) override {
    ByteReader in(request);
    const auto key = in.read<int16_t>();
    const auto* found = std::ranges::find(apis, key, &Api::key);
    if (found == std::end(apis)) {
      return failure("that needs a running broker; --data-dir only reads");
    }
    auto response = found->serve(contents_, request, in.read<Version>());
    // Without its code, since nothing here is worth trying again.
    return response ? std::move(response) : failure("{}", response.error().message);
  }

  std::vector<std::string> omissions() const override {
    std::vector<std::string> all(contents_.omissions.begin(), contents_.omissions.end());
    for (const auto& [name, log] : contents_.open_logs()) {
      all.insert(all.end(), log.damage().begin(), log.damage().end());
    }
    return all;
  }

private:
  DirectoryContents contents_;
};

} // namespace

Result<std::shared_ptr<OfflineCluster>>
OfflineCluster::open(const std::vector<std::string>& directories, MissingPartitionPolicy absence) {
  BECK_ASSIGN(Survey survey, Survey::take(directories));
  return std::make_shared<DirectoryCluster>(std::move(survey), absence);
}

} // namespace beck::inspect
