#include "client/admin/quotas.h"

#include "protocol/api/alter_client_quotas.h"
#include "protocol/api/describe_client_quotas.h"

namespace beck::client {
namespace {

constexpr int8_t match_name = 0;
constexpr int8_t match_default = 1;
constexpr int8_t match_any = 2;

} // namespace

Result<std::map<QuotaEntity, Quotas>> describe_quotas(Admin& admin, const QuotaFilter& filter) {
  protocol::DescribeClientQuotasRequest request{.strict = true};
  for (const auto& [type, name] : filter) {
    if (name && !name->empty()) {
      request.components.push_back({type, match_name, name});
    } else {
      request.components.push_back({type, name ? match_default : match_any, std::nullopt});
    }
  }
  std::map<QuotaEntity, Quotas> found;
  BECK_TRY(admin.call(Route::any(), request, [&](auto& response) {
    for (const auto& entry : response.entries ? *response.entries : response.entries.emplace()) {
      QuotaEntity entity;
      for (const auto& part : entry.entity) {
        entity[part.entity_type] = part.entity_name.value_or("");
      }
      for (const auto& quota : entry.values) {
        found[entity].emplace_back(quota.key, quota.value);
      }
    }
    return check(response.error_code, "cannot get the quotas", response.error_message);
  }));
  return found;
}

Status alter_quotas(Admin& admin, const QuotaEntity& entity,
                    const std::map<std::string, std::optional<double>>& changes) {
  protocol::AlterClientQuotasRequest request;
  auto& entry = request.entries.emplace_back();
  for (const auto& [type, name] : entity) {
    entry.entity.push_back({type, name.empty() ? std::nullopt : std::optional(name)});
  }
  for (const auto& [key, value] : changes) {
    entry.ops.push_back({key, value.value_or(0), !value});
  }
  return admin.call(Route::any(), request, [](auto& response) -> Status {
    BECK_ASSIGN(const auto* result, only(response.entries));
    return check(result->error_code, "cannot change the quotas", result->error_message);
  });
}

} // namespace beck::client
