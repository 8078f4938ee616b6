#include "client/admin/quotas.h"

#include "protocol/api/alter_client_quotas.h"
#include "protocol/api/describe_client_quotas.h"

namespace beck::client {
namespace {

constexpr int8_t match_name = 0;
constexpr int8_t match_default = 1;
constexpr int8_t match_any = 2;

using QuotasByEntity = std::map<QuotaEntity, Quotas>;

Result<QuotasByEntity> describe_at(Admin& admin, const Route& route, const QuotaFilter& filter) {
  protocol::DescribeClientQuotasRequest request{.strict = true};
  for (const auto& [type, name] : filter) {
    if (name && !name->empty()) {
      request.components.push_back({type, match_name, name});
    } else {
      request.components.push_back({type, name ? match_default : match_any, std::nullopt});
    }
  }
  BECK_ASSIGN(auto response, admin.send(route, request));
  BECK_TRY(check(response.error_code, "cannot get the quotas", response.error_message));
  QuotasByEntity found;
  for (const auto& entry : response.entries ? *response.entries : response.entries.emplace()) {
    QuotaEntity entity;
    for (const auto& part : entry.entity) {
      entity[part.entity_type] = part.entity_name.value_or("");
    }
    for (const auto& quota : entry.values) {
      found[entity].emplace_back(quota.key, quota.value);
    }
  }
  return found;
}

bool shows(const Quotas& quotas, const QuotaChanges& changes) {
  return std::ranges::all_of(changes, [&](const auto& change) {
    const auto shown = std::ranges::find(quotas, change.first, &Quotas::value_type::first);
    return shown == quotas.end() ? !change.second : change.second == shown->second;
  });
}

} // namespace

Result<QuotasByEntity> describe_quotas(Admin& admin, const QuotaFilter& filter) {
  return admin.retry_for_value([&] { return describe_at(admin, Route::any(), filter); });
}

Status alter_quotas(Admin& admin, const QuotaEntity& entity, const QuotaChanges& changes) {
  protocol::AlterClientQuotasRequest request;
  auto& entry = request.entries.emplace_back();
  for (const auto& [type, name] : entity) {
    entry.entity.push_back({type, name.empty() ? std::nullopt : std::optional(name)});
  }
  for (const auto& [key, value] : changes) {
    entry.ops.push_back({key, value.value_or(0), !value});
  }
  BECK_TRY(admin.call(Route::any(), request, [](auto& response) -> Status {
    BECK_ASSIGN(const auto* result, only(response.entries));
    return check(result->error_code, "cannot change the quotas", result->error_message);
  }));
  admin.await_propagation([&](NodeId node) -> Result<bool> {
    BECK_ASSIGN(auto found, describe_at(admin, Route::to(node), {entity.begin(), entity.end()}));
    return shows(found[entity], changes);
  });
  return {};
}

} // namespace beck::client
