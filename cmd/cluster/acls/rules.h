#pragma once

#include "cmd/cli/arguments.h"
#include "security/acl.h"

#include <set>

// The ACLs that a command line speaks of. The errors are usage errors.

namespace beck::cmd::acls {

/// With a pattern of `any` or `match` it is a filter, and stands for several.
struct Resource {
  security::ResourceType type{};
  std::string name;
  security::PatternType pattern{};

  static Resource of(const security::Acl& acl) {
    return {acl.resource_type, acl.resource_name, acl.pattern_type};
  }
  /// For all its ACLs.
  security::AclFilter filter() const { return {type, name, pattern}; }

  auto operator<=>(const Resource&) const = default;
};

/// Each ACL repeats its resource. A resource has none if the line names no principal.
using Rules = std::map<Resource, std::set<security::Acl>>;

Result<std::set<Resource>> read_resources(const Arguments& arguments);
Result<std::set<std::string>> read_principals(const Arguments& arguments, std::string_view flag);
/// What to add or remove, for one resource at least.
Result<Rules> read_rules(const Arguments& arguments);
/// What to remove from a resource when the line names no principal: the ACLs that have the
/// operations and hosts that it does name.
Result<std::vector<security::AclFilter>> read_filters_for_any_principal(const Arguments& arguments,
                                                                        const Resource& resource);

} // namespace beck::cmd::acls
