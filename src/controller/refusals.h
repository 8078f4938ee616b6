#pragma once

#include "controller/channel.h"

// The response to each of the controller's requests that says no more than that it has failed.

namespace beck::controller {

/// For a response with one error code.
template <class Request> typename Request::Response refusal(const Request&, const Error& error) {
  typename Request::Response response;
  response.error_code = error.code;
  if constexpr (requires { response.error_message; }) {
    response.error_message = error.message;
  }
  return response;
}

protocol::CreateTopicsResponse refusal(const protocol::CreateTopicsRequest& request,
                                       const Error& error);
protocol::CreatePartitionsResponse refusal(const protocol::CreatePartitionsRequest& request,
                                           const Error& error);
protocol::DeleteTopicsResponse refusal(const protocol::DeleteTopicsRequest& request,
                                       const Error& error);
protocol::AlterConfigsResponse refusal(const protocol::AlterConfigsRequest& request,
                                       const Error& error);
protocol::IncrementalAlterConfigsResponse
refusal(const protocol::IncrementalAlterConfigsRequest& request, const Error& error);
protocol::AlterPartitionReassignmentsResponse
refusal(const protocol::AlterPartitionReassignmentsRequest& request, const Error& error);
protocol::ElectLeadersResponse refusal(const protocol::ElectLeadersRequest& request,
                                       const Error& error);
protocol::DescribeQuorumResponse refusal(const protocol::DescribeQuorumRequest& request,
                                         const Error& error);
protocol::CreateAclsResponse refusal(const protocol::CreateAclsRequest& request,
                                     const Error& error);
protocol::DeleteAclsResponse refusal(const protocol::DeleteAclsRequest& request,
                                     const Error& error);
protocol::AlterUserScramCredentialsResponse
refusal(const protocol::AlterUserScramCredentialsRequest& request, const Error& error);
protocol::AlterClientQuotasResponse refusal(const protocol::AlterClientQuotasRequest& request,
                                            const Error& error);

} // namespace beck::controller
