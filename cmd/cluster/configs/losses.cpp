#include "client/admin/retention_change.h"
#include "client/admin/scram_credentials.h"
#include "cmd/cli/topic_losses.h"
#include "cmd/cluster/configs/entity.h"

namespace beck::cmd::configs {

Losses losses_of(client::Admin& admin, const Entity& entity, const client::ConfigChanges& changes) {
  constexpr Loss::Verb change = {"change", "changed"};
  const client::ConfigResource resource = entity.resource();
  const auto topics = client::find_retention_losses(admin, resource, changes);
  if (!topics) {
    const std::string whose = resource.name.empty()
                                  ? "all brokers"
                                  : fmt::format("{} '{}'", entity.type->singular(), resource.name);
    return {{fmt::format("the retention of {} (this may delete {}: {})", whose,
                         records_text(std::nullopt), topics.error().message),
             change}};
  }
  Losses losses;
  for (const auto& [name, loss] : *topics) {
    losses.push_back(
        {fmt::format("topic '{}' ({}; this now deletes {})", name,
                     fmt::join(loss.reduction.changes, ", "), records_text(loss.records)),
         change});
  }
  for (const std::string& key : changes.remove) {
    if (entity.type->plural == "users" && client::scram_mechanism_named(key)) {
      losses.push_back({fmt::format("the {} credential of user '{}'", key, resource.name)});
    }
  }
  return losses;
}

} // namespace beck::cmd::configs
