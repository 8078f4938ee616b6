#include "client/admin/quotas.h"

#include "client/admin/batches.h"
#include "protocol/api/alter_client_quotas.h"
#include "protocol/api/describe_client_quotas.h"

namespace beck::client {
namespace {

constexpr int8_t match_name = 0;
constexpr int8_t match_default = 1;
constexpr int8_t match_any = 2;

using QuotasByEntity = std::map<QuotaEntity, Quotas>;

QuotaEntity entity_of(const auto& parts) {
  QuotaEntity entity;
  for (const auto& part : parts) {
    entity[part.entity_type] = part.entity_name.value_or("");
  }
  return entity;
}

/// An empty filter matches every entity.
Result<QuotasByEntity> describe_at(Admin& admin, const Route& route, const QuotaFilter& filter) {
  protocol::DescribeClientQuotasRequest request{.strict = !filter.empty()};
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
    const QuotaEntity entity = entity_of(entry.entity);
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

Status send_quotas(Admin& admin, const std::map<QuotaEntity, QuotaChanges>& all,
                   bool only_validates) {
  using Request = protocol::AlterClientQuotasRequest;
  std::vector<Request::EntryData> entries;
  for (const auto& [entity, changes] : all) {
    auto& entry = entries.emplace_back();
    for (const auto& [type, name] : entity) {
      entry.entity.push_back({type, name.empty() ? std::nullopt : std::optional(name)});
    }
    for (const auto& [key, value] : changes) {
      entry.ops.push_back({key, value.value_or(0), !value});
    }
  }
  const auto records_of = [](const Request::EntryData& entry) { return std::ssize(entry.ops); };
  return in_batches<Request::EntryData>(entries, records_of, [&](auto batch) {
    const Request request{{batch.begin(), batch.end()}, only_validates};
    return admin.call(Route::any(), request, [&](const auto& response) -> Status {
      for (const auto& result : response.entries) {
        const std::string whose = all.size() > 1 ? " of " + text_of(entity_of(result.entity)) : "";
        BECK_TRY(
            check(result.error_code, "cannot change the quotas" + whose, result.error_message));
      }
      return check_result_count(response.entries.size(), batch.size());
    });
  });
}

} // namespace

Result<QuotasByEntity> describe_quotas(Admin& admin, const QuotaFilter& filter) {
  return admin.retry_for_value([&] { return describe_at(admin, Route::any(), filter); });
}

Result<QuotasByEntity> describe_all_quotas(Admin& admin) {
  return describe_quotas(admin, {});
}

Status alter_quotas(Admin& admin, const QuotaEntity& entity, const QuotaChanges& changes) {
  return alter_quotas(admin, {{entity, changes}});
}

Status alter_quotas(Admin& admin, const std::map<QuotaEntity, QuotaChanges>& changes) {
  if (changes.empty()) {
    return {};
  }
  BECK_TRY(send_quotas(admin, changes, false));
  // A broker applies the records of one request together, so the last entity tells of them all.
  const QuotaEntity& entity = changes.rbegin()->first;
  admin.await_propagation([&](NodeId node) -> Result<bool> {
    BECK_ASSIGN(auto found, describe_at(admin, Route::to(node), {entity.begin(), entity.end()}));
    return shows(found[entity], changes.at(entity));
  });
  return {};
}

Status validate_quotas(Admin& admin, const std::map<QuotaEntity, QuotaChanges>& changes) {
  return send_quotas(admin, changes, true);
}

std::string text_of(const QuotaEntity& entity) {
  std::string text;
  for (const auto& [type, name] : entity) {
    text += text.empty() ? "" : " and ";
    text += name.empty() ? "the default " + type : fmt::format("{} '{}'", type, name);
  }
  return text;
}

} // namespace beck::client
