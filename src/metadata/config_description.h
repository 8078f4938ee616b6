#pragma once

#include "base/callback.h"
#include "metadata/cluster_image.h"
#include "protocol/api/describe_configs.h"
#include "security/access.h"

// The answer to DescribeConfigs, for a running broker and for the offline tools.

namespace beck::metadata {

using ConfigEntry = protocol::DescribeConfigsResponse::ResourceResult;
using ConfigEntries = std::vector<ConfigEntry>;

ConfigEntry entry_of(const config::Setting& setting, const config::Resolved& resolved,
                     bool is_read_only);

Result<ConfigEntries> describe_topic_settings(const metadata::ClusterImage& image,
                                              const config::BrokerSettings& settings,
                                              const std::string& name);

Result<ConfigEntries> describe_group_settings(const metadata::ClusterImage& image,
                                              const config::BrokerSettings& settings,
                                              const std::string& name);

/// With `is_cluster_wide`, only what has been set for all brokers.
ConfigEntries describe_broker_settings(const config::BrokerSettings& settings,
                                       bool is_cluster_wide);

using ResourceDescriber =
    Callback<Result<ConfigEntries>(const protocol::DescribeConfigsRequest::Resource&)>;

/// Keeps of each resource's entries what the request asks for.
protocol::DescribeConfigsResponse describe_configs(const protocol::DescribeConfigsRequest& request,
                                                   const ResourceDescriber& describe);

/// What a running node answers.
protocol::DescribeConfigsResponse describe_configs(const protocol::DescribeConfigsRequest& request,
                                                   const metadata::ClusterImage& image,
                                                   const config::BrokerSettings& settings,
                                                   NodeId self, const security::Access& access);

} // namespace beck::metadata
