#include "broker/authorization.h"
#include "protocol/api/alter_replica_log_dirs.h"
#include "protocol/api/delete_share_group_state.h"
#include "protocol/api/describe_acls.h"
#include "protocol/api/describe_client_quotas.h"
#include "protocol/api/describe_log_dirs.h"
#include "protocol/api/describe_user_scram_credentials.h"
#include "protocol/api/initialize_share_group_state.h"
#include "protocol/api/list_config_resources.h"
#include "protocol/api/read_share_group_state.h"
#include "protocol/api/read_share_group_state_summary.h"
#include "protocol/api/write_share_group_state.h"

#include <algorithm>

// The requests that need a right on the cluster.

namespace beck::broker {

using namespace protocol;

namespace {

template <class Request> Refusal<Request> guard_share_states(const Call<Request>& call) {
  const Status allowed = call.access.check_on_cluster(Operation::cluster_action);
  if (allowed) {
    return std::nullopt;
  }
  typename Request::Response response;
  for (const auto& topic : call.request.topics) {
    response.results.push_back({topic.topic_id});
    refuse_partitions(response.results.back(), topic.partitions, allowed.error());
  }
  return response;
}

} // namespace

template <> Refusal<AlterReplicaLogDirsRequest> guard(Call<AlterReplicaLogDirsRequest>& call) {
  const Status allowed = call.access.check_on_cluster(Operation::alter);
  if (allowed) {
    return std::nullopt;
  }
  AlterReplicaLogDirsResponse response;
  for (const auto& directory : call.request.dirs) {
    for (const auto& topic : directory.topics) {
      response.results.push_back({topic.name});
      refuse_partitions(response.results.back(), topic.partitions, allowed.error());
    }
  }
  return response;
}

template <> Refusal<DescribeLogDirsRequest> guard(Call<DescribeLogDirsRequest>& call) {
  return refuse_unless(call, call.access.check_on_cluster(Operation::describe));
}

template <> Refusal<ListConfigResourcesRequest> guard(Call<ListConfigResourcesRequest>& call) {
  return refuse_unless(call, call.access.check_on_cluster(Operation::describe_configs));
}

template <> Refusal<DescribeAclsRequest> guard(Call<DescribeAclsRequest>& call) {
  return refuse_unless(call, call.access.check_on_cluster(Operation::describe));
}

template <> Refusal<DescribeClientQuotasRequest> guard(Call<DescribeClientQuotasRequest>& call) {
  auto refusal = refuse_unless(call, call.access.check_on_cluster(Operation::describe_configs));
  if (refusal) {
    refusal->entries.reset();
  }
  return refusal;
}

template <>
Refusal<DescribeUserScramCredentialsRequest>
guard(Call<DescribeUserScramCredentialsRequest>& call) {
  auto refusal = refuse_unless(call, call.access.check_on_cluster(Operation::describe));
  if (refusal && call.request.users) {
    refusal->results.assign(call.request.users->size(),
                            {"", refusal->error_code, refusal->error_message});
  }
  return refusal;
}

template <>
Refusal<InitializeShareGroupStateRequest> guard(Call<InitializeShareGroupStateRequest>& call) {
  return guard_share_states(call);
}

template <> Refusal<ReadShareGroupStateRequest> guard(Call<ReadShareGroupStateRequest>& call) {
  return guard_share_states(call);
}

template <>
Refusal<ReadShareGroupStateSummaryRequest> guard(Call<ReadShareGroupStateSummaryRequest>& call) {
  return guard_share_states(call);
}

template <> Refusal<WriteShareGroupStateRequest> guard(Call<WriteShareGroupStateRequest>& call) {
  return guard_share_states(call);
}

template <> Refusal<DeleteShareGroupStateRequest> guard(Call<DeleteShareGroupStateRequest>& call) {
  return guard_share_states(call);
}

} // namespace beck::broker
