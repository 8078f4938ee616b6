#pragma once

#include "client/admin/admin.h"
#include "security/acl.h"

namespace beck::client {

using Acls = std::set<security::Acl>;

Result<Acls> describe_acls(Admin& admin, const security::AclFilter& filter);

// These two return once the brokers show the change, unless they go straight to the controllers.

/// One that exists already is no error.
Status create_acls(Admin& admin, const Acls& acls);
/// Returns those that matched any of the filters.
Result<Acls> delete_acls(Admin& admin, const std::vector<security::AclFilter>& filters);

} // namespace beck::client
