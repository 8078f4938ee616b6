#pragma once

#include "client/admin/configs.h"
#include "client/admin/topics.h"
#include "pipeline/definition/cluster_definition.h"

// What a cluster has now, in the terms of a definition.

namespace beck::pipeline::definition {

/// Those that are set on the resource itself, and that the broker shows.
Settings own_settings(const client::ConfigResource& resource, const client::Config& config);

Settings settings_of(const client::Quotas& quotas);

/// Each topic's partitions, replication factor and own settings. The replication factor is the
/// smallest of any partition's, as it will be once reassignments have ended.
Result<std::map<std::string, TopicDefinition>> define_topics(client::Admin& admin,
                                                             const client::Topics& topics);

} // namespace beck::pipeline::definition
