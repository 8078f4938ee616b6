#include "cmd/cluster/acls/spelling.h"

namespace beck::cmd::acls {

std::string text_of(const Resource& resource) {
  return fmt::format("ResourcePattern(resourceType={}, name={}, patternType={})",
                     script_name_of(resource.type), resource.name,
                     script_name_of(resource.pattern));
}

std::string entry_of(const security::Acl& acl) {
  return fmt::format("(principal={}, host={}, operation={}, permissionType={})", acl.principal,
                     acl.host, script_name_of(acl.operation), script_name_of(acl.permission));
}

std::string lines_of(const std::set<security::Acl>& acls) {
  std::string lines;
  for (const security::Acl& acl : acls) {
    lines += fmt::format("\t{}\n", entry_of(acl));
  }
  return lines;
}

} // namespace beck::cmd::acls
