#pragma once

#include "pipeline/definition/cluster_definition.h"
#include "registry/client/registry_client.h"

namespace beck::pipeline::definition {

/// The parts of a cluster that can be exported.
constexpr std::string_view export_parts = "brokers,topics,groups,acls,quotas,schemas";

struct Export {
  ClusterDefinition cluster;
  /// A sentence for each thing that the definition does not have, such as a secret.
  std::vector<std::string> omissions;
};

/// `parts` are among export_parts. One that the cluster does not have, such as ACLs without an
/// authorizer, is empty. One that cannot be read is an error.
Result<Export> export_cluster(client::Admin& admin, registry::RegistryClient& registry,
                              const std::vector<std::string>& parts);

} // namespace beck::pipeline::definition
