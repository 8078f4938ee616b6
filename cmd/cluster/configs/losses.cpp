#include "client/admin/scram_credentials.h"
#include "cmd/cli/topic_losses.h"
#include "cmd/cluster/configs/entity.h"

namespace beck::cmd::configs {

Losses losses_of(client::Admin& admin, const Entity& entity, const client::ConfigChanges& changes) {
  const client::ConfigResource resource = entity.resource();
  const std::string whose = resource.name.empty()
                                ? "all brokers"
                                : fmt::format("{} '{}'", entity.type->singular(), resource.name);
  Losses losses = losses_of_settings(admin, {{resource, changes}}, whose);
  for (const std::string& key : changes.remove) {
    if (entity.type->plural == "users" && client::scram_mechanism_named(key)) {
      losses.push_back({fmt::format("the {} credential of user '{}'", key, resource.name)});
    }
  }
  return losses;
}

} // namespace beck::cmd::configs
