#pragma once

#include "protocol/api/describe_acls.h"
#include "protocol/api/describe_client_quotas.h"
#include "protocol/api/describe_user_scram_credentials.h"
#include "security/policies.h"

// What a broker, a controller or a stopped node's files answer about their policies.

namespace beck::security {

protocol::DescribeAclsResponse describe(const Policies& policies,
                                        const protocol::DescribeAclsRequest& request);
protocol::DescribeClientQuotasResponse
describe(const Policies& policies, const protocol::DescribeClientQuotasRequest& request);
protocol::DescribeUserScramCredentialsResponse
describe(const Policies& policies, const protocol::DescribeUserScramCredentialsRequest& request);

/// For a request about ACLs to a node that enforces none.
Error no_authorizer();

} // namespace beck::security
