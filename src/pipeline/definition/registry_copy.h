#pragma once

#include "registry/client/registry_client.h"

namespace beck::pipeline::definition {

/// A registry in memory that starts with the schemas of a real one. Changes are tried on it, and
/// reach nothing else. The original outlives it.
class RegistryCopy {
public:
  static Result<RegistryCopy> of(registry::RegistryClient& original);

  registry::RegistryClient& client() { return client_; }
  const registry::Store& store() const { return state_->store; }

  /// Copies the settings of a subject and those that it inherits, unless they have been. That takes
  /// a request for each subject, so it is left until they matter.
  Status fetch_config(const std::string& subject);

private:
  explicit RegistryCopy(registry::RegistryClient& original);

  registry::RegistryClient* original_;
  std::unique_ptr<registry::Registry> state_ = std::make_unique<registry::Registry>();
  registry::RegistryClient client_;
  std::set<std::string> fetched_;
};

} // namespace beck::pipeline::definition
