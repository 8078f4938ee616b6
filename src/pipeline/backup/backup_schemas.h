#pragma once

#include "record/batch_builder.h"
#include "registry/client/registry_client.h"

namespace beck::pipeline {

/// A registry's schemas as records of _schemas, for a cluster that has no such topic.
struct SchemaRecords {
  std::vector<Buffer> batches;
  /// The same as long as the schemas are.
  std::string digest;

  /// Every version with its id, and each subject's own settings. It blocks.
  static Result<SchemaRecords> fetch(registry::RegistryClient& registry);
};

} // namespace beck::pipeline
