#include "security/acl.h"

namespace beck::security {
namespace {

constexpr ErrorCode invalid = ErrorCode::invalid_request;

template <class Kind> bool is_within(Kind value, Kind first, Kind last) {
  return value >= first && value <= last;
}

template <class Kind> bool is_or_any(Kind wanted, Kind value) {
  return wanted == Kind::any || wanted == value;
}

} // namespace

Status Acl::check() const {
  if (!is_within(resource_type, ResourceType::topic, ResourceType::user) ||
      !is_within(pattern_type, PatternType::literal, PatternType::prefixed) ||
      !is_within(operation, Operation::all, Operation::two_phase_commit) ||
      !is_within(permission, Permission::deny, Permission::allow)) {
    return failure(invalid, "an ACL needs one type of resource, pattern, operation and permission");
  }
  if (resource_type == ResourceType::cluster && resource_name != cluster_name) {
    return failure(invalid, "the cluster's name in an ACL is {}", cluster_name);
  }
  if (resource_name.empty()) {
    return failure(invalid, "an ACL needs the name of a resource");
  }
  if (principal.find(':') == std::string::npos) {
    return failure(invalid, "a principal is TYPE:NAME, such as User:alice");
  }
  return {};
}

bool Acl::applies_to(std::string_view name) const {
  return pattern_type == PatternType::prefixed ? name.starts_with(resource_name)
                                               : resource_name == name || resource_name == wildcard;
}

Status AclFilter::check() const {
  if (!is_within(resource_type, ResourceType::any, ResourceType::user) ||
      !is_within(pattern_type, PatternType::any, PatternType::prefixed) ||
      !is_within(operation, Operation::any, Operation::two_phase_commit) ||
      !is_within(permission, Permission::any, Permission::allow)) {
    return failure(invalid, "the filter has an unknown resource, pattern, operation or permission");
  }
  return {};
}

bool AclFilter::matches(const Acl& acl) const {
  const bool has_name = pattern_type == PatternType::match
                            ? !resource_name || acl.applies_to(*resource_name)
                            : is_or_any(pattern_type, acl.pattern_type) &&
                                  (!resource_name || *resource_name == acl.resource_name);
  return has_name && is_or_any(resource_type, acl.resource_type) &&
         (!principal || *principal == acl.principal) && (!host || *host == acl.host) &&
         is_or_any(operation, acl.operation) && is_or_any(permission, acl.permission);
}

} // namespace beck::security
