#pragma once

#include "pipeline/definition/change.h"
#include "pipeline/definition/cluster_definition.h"
#include "pipeline/definition/registry_copy.h"

namespace beck::pipeline::definition {

/// What a registry lacks of a definition.
struct SchemaPlan {
  struct Registration {
    /// With the number that it is expected to get, which later references count on.
    registry::Version version;
    /// It is part of a new subject's history, and the subject's level would refuse it today.
    bool skips_check = false;
  };

  /// By subject. The registry's own is under the empty name.
  std::map<std::string, const registry::CompatibilityLevel*> levels;
  /// Each comes after those that it refers to.
  std::vector<Registration> registrations;

  /// Makes the changes in `copy`, so it fails if the registry would refuse one of the schemas. It
  /// appends them to `changes`.
  static Result<SchemaPlan> make(const ClusterDefinition& cluster, RegistryCopy& copy,
                                 Changes& changes);

  Status carry_out(registry::RegistryClient& registry) const;
};

} // namespace beck::pipeline::definition
