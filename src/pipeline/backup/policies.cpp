#include "pipeline/backup/policies.h"

#include "base/logging.h"
#include "base/readable.h"

#include <algorithm>

namespace beck::pipeline {
namespace {

template <class Found>
Status take_described(Result<Found> described, Found& kept, std::string_view what) {
  const ErrorCode code = described.code();
  if (described) {
    kept = *std::move(described);
  } else if (code == ErrorCode::cluster_authorization_failed) {
    log_warning("the {} are not backed up: {}", what, described.error().message);
  } else if (code != ErrorCode::security_disabled && code != ErrorCode::unsupported_version) {
    return described.error();
  }
  return {};
}

} // namespace

Status ClusterPolicies::read_from(client::Admin& admin) {
  BECK_TRY(take_described(client::describe_acls(admin, {}), acls, "ACLs"));
  return take_described(client::describe_all_quotas(admin), quotas, "quotas");
}

Result<ClusterPolicies> ClusterPolicies::add_to(client::Admin& admin, bool is_dry_run) const {
  ClusterPolicies added;
  std::map<client::QuotaEntity, client::QuotaChanges> changes;
  BECK_ASSIGN(auto present_quotas,
              quotas.empty() ? added.quotas : client::describe_all_quotas(admin));
  for (const auto& [entity, values] : quotas) {
    for (const auto& [key, value] : values) {
      if (std::ranges::count(present_quotas[entity], key, &client::Quotas::value_type::first) ==
          0) {
        added.quotas[entity].emplace_back(key, value);
        changes[entity][key] = value;
      }
    }
  }
  BECK_TRY(is_dry_run || changes.empty() ? Status() : client::alter_quotas(admin, changes));
  // The ACLs come last, since they may take this user's rights away.
  const auto present = acls.empty() ? acls : client::describe_acls(admin, {});
  if (present.code() == ErrorCode::security_disabled) {
    log_warning("the cluster has no authorizer, so it lets everyone do everything, and the "
                "backup's {} cannot be restored",
                counted(std::ssize(acls), "ACL"));
    return added;
  }
  BECK_TRY(present);
  std::ranges::set_difference(acls, *present, std::inserter(added.acls, added.acls.end()),
                              std::less());
  BECK_TRY(is_dry_run || added.acls.empty() ? Status() : client::create_acls(admin, added.acls));
  return added;
}

} // namespace beck::pipeline
