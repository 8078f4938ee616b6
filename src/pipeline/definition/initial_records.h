#pragma once

#include "client/producer/producer_settings.h"
#include "pipeline/definition/cluster_definition.h"
#include "registry/client/registry_client.h"

// The `records` of a topic's definition. The registry has the topic's schemas already.

namespace beck::pipeline::definition {

/// Reads and encodes the whole file, sends nothing, and returns the number of records. Only the run
/// that creates a topic loads it, so a bad line has to be found before that.
Result<int64_t> check_records(const std::string& name, const TopicDefinition& topic,
                              const client::ProducerSettings& settings,
                              registry::RegistryClient& registry);

Status load_records(const std::string& name, const TopicDefinition& topic,
                    const client::ProducerSettings& settings, registry::RegistryClient& registry);

} // namespace beck::pipeline::definition
