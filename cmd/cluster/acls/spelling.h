#pragma once

#include "cmd/cluster/acls/rules.h"
#include "security/acl_names.h"

// ACLs as Kafka's script prints them.

namespace beck::cmd::acls {

std::string text_of(const Resource& resource);
/// The part that is not the resource.
std::string entry_of(const security::Acl& acl);
/// Each entry after a tab, and before a newline.
std::string lines_of(const std::set<security::Acl>& acls);

} // namespace beck::cmd::acls
