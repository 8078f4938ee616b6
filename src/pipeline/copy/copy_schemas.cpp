#include "pipeline/copy/copy_schemas.h"

#include "pipeline/schemas/topic_registry.h"
#include "protocol/topic_name.h"

namespace beck::pipeline {

Result<std::unique_ptr<SchemaCarrier>> choose_schema_carrier(SourceCluster& source,
                                                             DestinationCluster& destination,
                                                             const CopyOptions& options,
                                                             bool is_one_cluster, CopyPlan& plan) {
  if (!options.carries_schemas || options.goes_to_origin ||
      plan.copies.contains(protocol::schemas_topic) ||
      (is_one_cluster && !destination.has_registry_url)) {
    return nullptr;
  }
  auto carrier = std::make_unique<SchemaCarrier>(source, destination, options.foreign_ids);
  BECK_TRY(carrier->list_source());
  if (!carrier->has_schemas() && destination.has_registry_url && !source.has_registry_url &&
      !source.is_files() && !is_one_cluster) {
    plan.remarks.insert("the source has no schemas in _schemas; if it has a Schema Registry, name "
                        "that with --registry");
  }
  if (!carrier->has_schemas() && !options.follows) {
    return nullptr;
  }
  const Status found = carrier->list_destination();
  if (!found && !destination.has_registry_url && is_without_schemas_topic(found.error())) {
    for (const auto& [name, copy] : plan.copies) {
      if (carrier->has_subjects_for(name)) {
        plan.remarks.insert("the records keep the schema ids of the source's registry; to carry "
                            "the schemas over, name the destination's with --to-registry");
      }
    }
    return nullptr;
  }
  BECK_TRY(found);
  return carrier;
}

} // namespace beck::pipeline
