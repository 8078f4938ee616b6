#pragma once

#include "client/admin/configs.h"
#include "client/admin/quotas.h"
#include "cmd/cli/destruction.h"

namespace beck::cmd::configs {

/// A kind of thing that has settings.
struct EntityType {
  /// As --entity-type takes it.
  std::string_view plural;
  /// The flag that names one.
  std::string_view flag;
  /// The flag for the defaults of all, if it has any.
  std::string_view defaults_flag;
  /// One of protocol::resource_type, or 0 if its settings are quotas.
  int8_t resource_type = 0;
  std::string_view quota_type;

  /// As Kafka's script makes it: "client-metric".
  std::string_view singular() const { return plural.substr(0, plural.size() - 1); }
};

struct Entity {
  const EntityType* type = nullptr;
  /// Empty for the defaults, and absent for every one of the type.
  std::optional<std::string> name;

  client::ConfigResource resource() const { return {type->resource_type, name.value_or("")}; }
};

/// One entity, or a user and a client. With --alter each has a name.
using Entities = std::vector<Entity>;

Result<Entities> read_entities(const Arguments& arguments);

/// For entities whose settings are quotas.
client::QuotaFilter quota_filter_of(const Entities& entities);

Status describe(client::Admin& admin, const Entities& entities, const Arguments& arguments,
                Output& output);

Result<client::ConfigChanges> read_changes(const Arguments& arguments);
/// With `only_checks` it fails as the change would, as far as that can be told, and makes none.
Status alter(client::Admin& admin, const Entities& entities, const client::ConfigChanges& changes,
             bool only_checks);

/// The records that the changes give up to retention or compaction, and the credentials they
/// delete.
Losses losses_of(client::Admin& admin, const Entity& entity, const client::ConfigChanges& changes);

} // namespace beck::cmd::configs
