#pragma once

#include "client/admin/acls.h"
#include "client/admin/quotas.h"

namespace beck::pipeline {

/// A cluster's ACLs and quotas.
struct ClusterPolicies {
  client::Acls acls;
  std::map<client::QuotaEntity, client::Quotas> quotas;

  /// Replaces the kinds that the user may describe. For another kind it warns, and keeps what it
  /// has.
  Status read_from(client::Admin& admin);
  /// Adds them to a cluster. It removes none, and changes no quota that is set there. Gives those
  /// that were new.
  Result<ClusterPolicies> add_to(client::Admin& admin, bool is_dry_run) const;
};

} // namespace beck::pipeline
