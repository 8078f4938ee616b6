#include "security/descriptions.h"

#include "security/quotas.h"

#include <algorithm>

namespace beck::security {

using namespace protocol;

namespace {

constexpr int8_t match_exact = 0;
constexpr int8_t match_any = 2;

Status check_filter(const DescribeClientQuotasRequest& request) {
  constexpr ErrorCode invalid = ErrorCode::invalid_request;
  std::set<std::string> types;
  for (const auto& [type, match_type, match] : request.components) {
    if (type.empty() || !types.insert(type).second) {
      return failure(invalid, "a filter names each type of entity once at most");
    }
    if (type != quota_entity::user && type != quota_entity::client_id &&
        type != quota_entity::address) {
      return failure(ErrorCode::unsupported_version, "quotas are by user, client-id or ip");
    }
    if (match_type < match_exact || match_type > match_any ||
        match.has_value() != (match_type == match_exact)) {
      return failure(invalid, "a filter has a name if it matches exactly, and not otherwise");
    }
  }
  return types.contains(quota_entity::address) && types.size() > 1
             ? failure(invalid, "an ip goes with no user or client-id")
             : Status();
}

bool matches(const QuotaEntity& entity, const DescribeClientQuotasRequest& request) {
  return (!request.strict || entity.size() == request.components.size()) &&
         std::ranges::all_of(request.components, [&](const auto& component) {
           const auto part = entity.find(component.entity_type);
           return part != entity.end() &&
                  (component.match_type == match_any || part->second == component.match);
         });
}

} // namespace

DescribeAclsResponse describe(const Policies& policies, const DescribeAclsRequest& request) {
  const AclFilter filter = AclFilter::from(request);
  if (const Status checked = filter.check(); !checked) {
    return {0, checked.code(), checked.error().message};
  }
  std::set<Acl> found;
  for (const auto& [id, acl] : policies.acls.all()) {
    if (filter.matches(acl)) {
      found.insert(acl);
    }
  }
  DescribeAclsResponse response;
  const Acl* last = nullptr;
  for (const Acl& acl : found) {
    if (last == nullptr || last->resource_type != acl.resource_type ||
        last->resource_name != acl.resource_name || last->pattern_type != acl.pattern_type) {
      response.resources.push_back({static_cast<int8_t>(acl.resource_type), acl.resource_name,
                                    static_cast<int8_t>(acl.pattern_type)});
    }
    response.resources.back().acls.push_back({acl.principal, acl.host,
                                              static_cast<int8_t>(acl.operation),
                                              static_cast<int8_t>(acl.permission)});
    last = &acl;
  }
  return response;
}

DescribeClientQuotasResponse describe(const Policies& policies,
                                      const DescribeClientQuotasRequest& request) {
  if (const Status checked = check_filter(request); !checked) {
    return {0, checked.code(), checked.error().message, std::nullopt};
  }
  std::vector<DescribeClientQuotasResponse::EntryData> entries;
  for (const auto& [entity, quotas] : policies.quotas) {
    if (matches(entity, request)) {
      auto& entry = entries.emplace_back();
      for (const auto& [type, name] : entity) {
        entry.entity.push_back({type, name});
      }
      for (const auto& [key, value] : quotas) {
        entry.values.push_back({key, value});
      }
    }
  }
  return {.entries = std::move(entries)};
}

DescribeUserScramCredentialsResponse describe(const Policies& policies,
                                              const DescribeUserScramCredentialsRequest& request) {
  std::map<std::string_view, int> mentions;
  if (request.users && !request.users->empty()) {
    for (const auto& [name] : *request.users) {
      ++mentions[name];
    }
  } else {
    for (const auto& [name, mechanisms] : policies.credentials) {
      mentions[name] = 1;
    }
  }
  DescribeUserScramCredentialsResponse response;
  for (const auto& [name, count] : mentions) {
    auto& result = response.results.emplace_back();
    result.user = name;
    const auto known = policies.credentials.find(name);
    if (count > 1) {
      result = {result.user, ErrorCode::duplicate_resource, "the request names the user twice"};
    } else if (known == policies.credentials.end()) {
      result = {result.user, ErrorCode::resource_not_found, "the user has no credentials"};
    } else {
      for (const auto& [mechanism, keys] : known->second) {
        result.credential_infos.push_back({static_cast<int8_t>(mechanism), keys.iterations});
      }
    }
  }
  return response;
}

Error no_authorizer() {
  return failure(ErrorCode::security_disabled,
                 "this node enforces no ACLs; start it with authorizer.class.name set");
}

} // namespace beck::security
