#include "controller/refusals.h"
#include "metadata/image_records.h"
#include "security/descriptions.h"

// Creating and deleting ACLs.

namespace beck::controller {

using namespace protocol;
using security::Acl;

namespace {

/// That one request may create or delete.
constexpr size_t max_acls_per_request = 10'000;

Status check_is_enforced(const DecisionContext& situation) {
  return security::Authorizer(situation.settings).is_enabled() ? Status()
                                                               : security::no_authorizer();
}

Error too_many() {
  return failure(ErrorCode::invalid_request, "one request may change at most {} ACLs",
                 max_acls_per_request);
}

} // namespace

Decision<CreateAclsResponse> decide(const DecisionContext& situation,
                                    const CreateAclsRequest& request) {
  if (const Status possible = request.creations.size() > max_acls_per_request
                                  ? too_many()
                                  : check_is_enforced(situation);
      !possible) {
    return {{}, refusal(request, possible.error())};
  }
  Decision<CreateAclsResponse> decision;
  std::set<Acl> created;
  for (const auto& creation : request.creations) {
    const Acl acl = Acl::from(creation);
    const Status sound = acl.check();
    decision.response.results.push_back({sound.code(), sound ? "" : sound.error().message});
    if (sound && !situation.image.policies->acls.contains(acl) && created.insert(acl).second) {
      decision.records.emplace_back(metadata::record_of(situation.random_id(), acl));
    }
  }
  return decision;
}

Decision<DeleteAclsResponse> decide(const DecisionContext& situation,
                                    const DeleteAclsRequest& request) {
  if (const Status possible =
          request.filters.size() > max_acls_per_request ? too_many() : check_is_enforced(situation);
      !possible) {
    return {{}, refusal(request, possible.error())};
  }
  Decision<DeleteAclsResponse> decision;
  std::set<Uuid> removed;
  size_t matches = 0;
  for (const auto& asked : request.filters) {
    const auto filter = security::AclFilter::from(asked);
    auto& result = decision.response.filter_results.emplace_back();
    set_outcome(result, filter.check());
    for (const auto& [id, acl] : situation.image.policies->acls.all()) {
      if (result.error_code != ErrorCode::none || !filter.matches(acl)) {
        continue;
      }
      if (++matches > max_acls_per_request) {
        return {{}, refusal(request, too_many())};
      }
      set_outcome(result.matching_acls.emplace_back(acl.as<DeleteAclsResponse::Match>()), {});
      if (removed.insert(id).second) {
        decision.records.emplace_back(RemoveAccessControlEntryRecord{id});
      }
    }
  }
  return decision;
}

} // namespace beck::controller
