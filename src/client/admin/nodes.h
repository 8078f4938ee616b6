#pragma once

#include "client/admin/admin.h"
#include "protocol/api/api_versions.h"
#include "protocol/api/describe_cluster.h"

// The cluster's nodes, and what they can do.

namespace beck::client {

/// The brokers or, if the admin talks to controllers, those; sorted.
Result<protocol::DescribeClusterResponse> describe_cluster(Admin& admin, bool with_fenced = false);

Result<std::string> find_cluster_id(Admin& admin);

/// Fails if the broker is live or holds a partition's only replica, which Apache's controllers do
/// not check. Only brokers can tell, so it passes if the admin talks to controllers.
Status check_unregistration(Admin& admin, NodeId broker);
Status unregister_broker(Admin& admin, NodeId broker);

/// One node's APIs and features.
Result<protocol::ApiVersionsResponse> describe_versions(Admin& admin, const Route& route);

/// The numbers are those on the wire.
enum class FeatureChange : int8_t { upgrade = 1, safe_downgrade = 2, unsafe_downgrade = 3 };

/// The outcome for each feature, an error having the controller's own words. Returns once the
/// nodes show the change.
Result<std::map<std::string, Status>>
update_features(Admin& admin, const std::map<std::string, int16_t, std::less<>>& levels,
                FeatureChange change, bool only_validates);

} // namespace beck::client
