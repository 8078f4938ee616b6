#include "client/admin/acls.h"

#include "client/admin/batches.h"
#include "protocol/api/create_acls.h"
#include "protocol/api/delete_acls.h"
#include "protocol/api/describe_acls.h"

namespace beck::client {
namespace {

using security::Acl;
using security::AclFilter;

template <class Message> Message message_of(const AclFilter& filter) {
  return {.resource_type_filter = static_cast<int8_t>(filter.resource_type),
          .resource_name_filter = filter.resource_name,
          .pattern_type_filter = static_cast<int8_t>(filter.pattern_type),
          .principal_filter = filter.principal,
          .host_filter = filter.host,
          .operation = static_cast<int8_t>(filter.operation),
          .permission_type = static_cast<int8_t>(filter.permission)};
}

/// An older broker hangs up on the type of resource that came with version 3 (KIP-373).
SendOptions versions_for(const auto& acls) {
  const bool names_a_user = std::ranges::any_of(
      acls, [](const auto& each) { return each.resource_type == security::ResourceType::user; });
  return {.oldest = static_cast<protocol::Version>(names_a_user ? 3 : 0)};
}

Result<Acls> describe_at(Admin& admin, const Route& route, const AclFilter& filter) {
  BECK_ASSIGN(const auto response,
              admin.send(route, message_of<protocol::DescribeAclsRequest>(filter),
                         versions_for(std::span(&filter, 1))));
  BECK_TRY(check(response.error_code, "cannot get the ACLs", response.error_message));
  Acls found;
  for (const auto& resource : response.resources) {
    for (const auto& entry : resource.acls) {
      found.insert({security::ResourceType{resource.resource_type}, resource.resource_name,
                    security::PatternType{resource.pattern_type}, entry.principal, entry.host,
                    security::Operation{entry.operation},
                    security::Permission{entry.permission_type}});
    }
  }
  return found;
}

/// A broker applies the records of one request together, so one ACL tells of them all.
void await_change(Admin& admin, const Acls& changed, bool should_exist) {
  if (changed.empty() || admin.endpoint() != Admin::Endpoint::brokers) {
    return;
  }
  const Acl& acl = *changed.rbegin();
  const AclFilter filter{acl.resource_type, acl.resource_name, acl.pattern_type, acl.principal,
                         acl.host,          acl.operation,     acl.permission};
  admin.await_propagation([&](NodeId node) -> Result<bool> {
    BECK_ASSIGN(const Acls shown, describe_at(admin, Route::to(node), filter));
    return shown.contains(acl) == should_exist;
  });
}

} // namespace

Result<Acls> describe_acls(Admin& admin, const AclFilter& filter) {
  return admin.retry_for_value([&] { return describe_at(admin, Route::any(), filter); });
}

Status create_acls(Admin& admin, const Acls& acls) {
  using Request = protocol::CreateAclsRequest;
  std::vector<Request::Creation> creations;
  for (const Acl& acl : acls) {
    creations.push_back(acl.as<Request::Creation>());
  }
  const auto read = [](const auto& response) -> Status {
    for (const auto& result : response.results) {
      BECK_TRY(check(result.error_code, "cannot add the ACLs", result.error_message));
    }
    return {};
  };
  const auto send = [&](std::span<const Request::Creation> batch) {
    return admin.call(Route::any(), Request{{batch.begin(), batch.end()}}, read,
                      versions_for(acls));
  };
  BECK_TRY(in_batches<Request::Creation>(creations, [](const auto&) { return 1; }, send));
  await_change(admin, acls, true);
  return {};
}

Result<Acls> delete_acls(Admin& admin, const std::vector<AclFilter>& filters) {
  constexpr std::string_view what = "cannot remove the ACLs";
  protocol::DeleteAclsRequest request;
  for (const AclFilter& filter : filters) {
    request.filters.push_back(message_of<protocol::DeleteAclsRequest::Filter>(filter));
  }
  Acls removed;
  const auto read = [&](const auto& response) -> Status {
    for (const auto& result : response.filter_results) {
      BECK_TRY(check(result.error_code, what, result.error_message));
      for (const auto& match : result.matching_acls) {
        BECK_TRY(check(match.error_code, what, match.error_message));
        removed.insert(Acl::from(match));
      }
    }
    return {};
  };
  BECK_TRY(admin.call(Route::any(), request, read, versions_for(filters)));
  await_change(admin, removed, false);
  return removed;
}

} // namespace beck::client
