#include "security/access.h"

#include "base/logging.h"
#include "base/text.h"
#include "base/warning_limiter.h"
#include "config/broker_settings.h"
#include "protocol/constants.h"
#include "security/policies.h"

#include <algorithm>

namespace beck::security {

namespace {

constexpr std::string_view any_user = "User:*";

bool is_about(const Acl& acl, const Principal& principal) {
  // One who may be anywhere is denied what is denied at any host.
  const bool may_be_there = principal.host.empty() && acl.permission != Permission::allow;
  return (acl.principal == principal.name || acl.principal == any_user) &&
         (acl.host == principal.host || acl.host == wildcard || may_be_there);
}

/// Allowing an operation allows looking too. Denying one denies no other.
bool covers(const Acl& acl, Operation wanted) {
  const Operation own = acl.operation;
  using enum Operation;
  const bool implies = wanted == describe
                           ? own == read || own == write || own == remove || own == alter
                           : wanted == describe_configs && own == alter_configs;
  return own == all || own == wanted || (implies && acl.permission == Permission::allow);
}

ErrorCode refusal_for(ResourceType type) {
  switch (type) {
  case ResourceType::topic:
    return ErrorCode::topic_authorization_failed;
  case ResourceType::group:
    return ErrorCode::group_authorization_failed;
  case ResourceType::transactional_id:
    return ErrorCode::transactional_id_authorization_failed;
  default:
    return ErrorCode::cluster_authorization_failed;
  }
}

std::vector<Operation> operations_of(ResourceType type) {
  using enum Operation;
  switch (type) {
  case ResourceType::topic:
    return {read, write, create, remove, alter, describe, describe_configs, alter_configs};
  case ResourceType::group:
    return {read, remove, describe, describe_configs, alter_configs};
  default:
    return {create,           alter,         describe,        cluster_action,
            describe_configs, alter_configs, idempotent_write};
  }
}

} // namespace

bool Access::decide(Operation operation, ResourceType type, std::string_view name) const {
  if (!policies_) {
    return false;
  }
  const auto groups = policies_->acls.of(type, name);
  bool is_allowed = groups.empty() && allows_unlisted_;
  for (const std::vector<Acl>* group : groups) {
    for (const Acl& acl : *group) {
      if (!covers(acl, operation) || !is_about(acl, *principal_)) {
        continue;
      }
      if (acl.permission != Permission::allow) {
        return false;
      }
      is_allowed = true;
    }
  }
  return is_allowed;
}

bool Access::allows_on_some(Operation operation, ResourceType type) const {
  // No ACL has this in a name, so that only wildcards and shorter prefixes apply.
  const std::string unlisted(1, '\0');
  return allows(operation, type, unlisted) ||
         (policies_ && std::ranges::any_of(policies_->acls.all(), [&](const auto& entry) {
            const Acl& acl = entry.second;
            const bool is_prefix = acl.pattern_type == PatternType::prefixed;
            return acl.resource_type == type && is_about(acl, *principal_) &&
                   decide(operation, type, acl.resource_name + (is_prefix ? unlisted : ""));
          }));
}

Status Access::check(Operation operation, ResourceType type, std::string_view name) const {
  if (allows(operation, type, name)) {
    return {};
  }
  constexpr size_t max_quoted = 300;
  Error refusal = failure(refusal_for(type), "{} may not {} the {} '{}'",
                          principal_->name.substr(0, max_quoted), name_of(operation),
                          to_lower(name_of(type)), name.substr(0, max_quoted));
  static WarningLimiter limiter;
  if (limiter.allows()) {
    log_warning("refusing a request from {}: {}", principal_->host, refusal.message);
  }
  return refusal;
}

Status Access::check_on_settings(Operation operation, int8_t resource_type,
                                 std::string_view name) const {
  switch (resource_type) {
  case protocol::resource_type::topic:
    return check(operation, ResourceType::topic, name);
  case protocol::resource_type::group:
    return check(operation, ResourceType::group, name);
  default:
    return check_on_cluster(operation);
  }
}

int32_t Access::operations_on(ResourceType type, std::string_view name) const {
  int32_t bits = 0;
  for (const Operation operation : operations_of(type)) {
    bits |= allows(operation, type, name) ? 1 << static_cast<int>(operation) : 0;
  }
  return bits;
}

int32_t Access::operations_on_cluster() const {
  return allows_on_cluster(Operation::describe) ? operations_on(ResourceType::cluster, cluster_name)
                                                : 0;
}

Authorizer::Authorizer(const config::BrokerSettings& settings)
    : is_enabled_(!settings.get(config::key::authorizer_class_name).empty()),
      allows_unlisted_(settings.get(config::key::allow_everyone_if_no_acl_found)) {
  const std::string listed = settings.get(config::key::super_users);
  for (const std::string_view name : split(listed, ';')) {
    super_users_.emplace_back(trim(name));
    if (!trim(name).empty() &&
        (!trim(name).starts_with("User:") || name.find(",User:") != name.npos)) {
      log_warning("'{}' in super.users names nobody; write User:NAME;User:NAME", trim(name));
    }
  }
}

Access Authorizer::access_of(const std::shared_ptr<const Principal>& principal,
                             const std::shared_ptr<const Policies>& policies) const {
  Access access;
  if (is_enabled_ && std::ranges::count(super_users_, principal->name) == 0) {
    access.principal_ = principal;
    access.policies_ = policies;
    access.allows_unlisted_ = allows_unlisted_;
  }
  return access;
}

std::string_view name_of(Operation operation) {
  constexpr std::string_view names[] = {"UNKNOWN",
                                        "ANY",
                                        "ALL",
                                        "READ",
                                        "WRITE",
                                        "CREATE",
                                        "DELETE",
                                        "ALTER",
                                        "DESCRIBE",
                                        "CLUSTER_ACTION",
                                        "DESCRIBE_CONFIGS",
                                        "ALTER_CONFIGS",
                                        "IDEMPOTENT_WRITE",
                                        "CREATE_TOKENS",
                                        "DESCRIBE_TOKENS",
                                        "TWO_PHASE_COMMIT"};
  const auto index = static_cast<uint8_t>(operation);
  return names[index < std::size(names) ? index : 0];
}

std::string_view name_of(ResourceType type) {
  constexpr std::string_view names[] = {
      "UNKNOWN",          "ANY", "TOPIC", "GROUP", "CLUSTER", "TRANSACTIONAL_ID",
      "DELEGATION_TOKEN", "USER"};
  const auto index = static_cast<uint8_t>(type);
  return names[index < std::size(names) ? index : 0];
}

} // namespace beck::security
