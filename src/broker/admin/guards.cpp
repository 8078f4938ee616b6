#include "broker/admin/services.h"
#include "broker/authorization.h"
#include "protocol/api/alter_replica_log_dirs.h"
#include "protocol/api/describe_acls.h"
#include "protocol/api/describe_client_quotas.h"
#include "protocol/api/describe_log_dirs.h"
#include "protocol/api/describe_user_scram_credentials.h"
#include "protocol/api/list_config_resources.h"

#include <algorithm>

// The requests that need a right on the cluster.

namespace beck::broker {

using namespace protocol;

template <> Refusal<AlterReplicaLogDirsRequest> guard(AdminCall<AlterReplicaLogDirsRequest>& call) {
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

template <> Refusal<DescribeLogDirsRequest> guard(AdminCall<DescribeLogDirsRequest>& call) {
  return refuse_unless(call, call.access.check_on_cluster(Operation::describe));
}

template <> Refusal<ListConfigResourcesRequest> guard(AdminCall<ListConfigResourcesRequest>& call) {
  return refuse_unless(call, call.access.check_on_cluster(Operation::describe_configs));
}

template <> Refusal<DescribeAclsRequest> guard(AdminCall<DescribeAclsRequest>& call) {
  return refuse_unless(call, call.access.check_on_cluster(Operation::describe));
}

template <>
Refusal<DescribeClientQuotasRequest> guard(AdminCall<DescribeClientQuotasRequest>& call) {
  auto refusal = refuse_unless(call, call.access.check_on_cluster(Operation::describe_configs));
  if (refusal) {
    refusal->entries.reset();
  }
  return refusal;
}

template <>
Refusal<DescribeUserScramCredentialsRequest>
guard(AdminCall<DescribeUserScramCredentialsRequest>& call) {
  auto refusal = refuse_unless(call, call.access.check_on_cluster(Operation::describe));
  if (refusal && call.request.users) {
    refusal->results.assign(call.request.users->size(),
                            {"", refusal->error_code, refusal->error_message});
  }
  return refusal;
}

} // namespace beck::broker
