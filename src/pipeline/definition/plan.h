#pragma once

#include "client/admin/configs.h"
#include "client/admin/topics.h"
#include "client/producer/producer_settings.h"
#include "pipeline/definition/schema_plan.h"

// Applying a definition: Plan::make(), validate() and carry_out(). Each blocks until it is done.

namespace beck::pipeline::definition {

/// The cluster that a definition is applied to.
struct Target {
  client::Admin& admin;
  /// It is asked only if the definition has schemas or a level.
  registry::RegistryClient& registry;
  /// For the records of new topics.
  client::ProducerSettings producer;
};

/// What a cluster lacks of a definition. It never has a deletion.
struct Plan {
  /// All of the following, for showing.
  Changes changes;

  SchemaPlan schemas;
  /// Of groups, and of the topics that exist.
  client::ChangesByResource settings;
  /// Of the defaults of all brokers.
  client::ChangesByResource broker_settings;
  std::map<std::string, int32_t> partitions;
  std::vector<client::NewTopic> new_topics;
  /// Those of the new topics that have records.
  std::map<std::string, TopicDefinition> topics_to_load;
  std::map<client::QuotaEntity, client::QuotaChanges> quotas;
  client::Acls acls;

  /// It only reads. It fails for what cannot be done, such as fewer partitions, an incompatible
  /// schema or a bad record.
  static Result<Plan> make(const Target& target, const ClusterDefinition& cluster);

  /// Asks the controller whether it would accept the topics, the settings and the quotas.
  Status validate(client::Admin& admin) const;

  /// If it fails, some changes may have been made. A new plan then has the rest, except for the
  /// records that the error names. `on_settings_changed` is called once the changes that can lower
  /// retention have been made.
  Status carry_out(const Target& target, const Callback<void()>& on_settings_changed) const;
};

} // namespace beck::pipeline::definition
