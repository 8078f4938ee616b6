#include "broker/authorization.h"
#include "broker/share/services.h"
#include "protocol/api/delete_share_group_state.h"
#include "protocol/api/initialize_share_group_state.h"
#include "protocol/api/read_share_group_state.h"
#include "protocol/api/read_share_group_state_summary.h"
#include "protocol/api/write_share_group_state.h"

// The share coordinator's APIs are for brokers, and need CLUSTER_ACTION.

namespace beck::broker {

using namespace protocol;

namespace {

template <class Request> Refusal<Request> guard_share_states(const ShareCall<Request>& call) {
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

template <>
Refusal<InitializeShareGroupStateRequest> guard(ShareCall<InitializeShareGroupStateRequest>& call) {
  return guard_share_states(call);
}

template <> Refusal<ReadShareGroupStateRequest> guard(ShareCall<ReadShareGroupStateRequest>& call) {
  return guard_share_states(call);
}

template <>
Refusal<ReadShareGroupStateSummaryRequest>
guard(ShareCall<ReadShareGroupStateSummaryRequest>& call) {
  return guard_share_states(call);
}

template <>
Refusal<WriteShareGroupStateRequest> guard(ShareCall<WriteShareGroupStateRequest>& call) {
  return guard_share_states(call);
}

template <>
Refusal<DeleteShareGroupStateRequest> guard(ShareCall<DeleteShareGroupStateRequest>& call) {
  return guard_share_states(call);
}

} // namespace beck::broker
