#pragma once

#include "client/admin/admin.h"

namespace beck::client {

/// Whose quota: names by their type, which is "user", "client-id" or "ip". An empty name is the
/// default for its type.
using QuotaEntity = std::map<std::string, std::string>;

/// The same, where no name at all stands for any.
using QuotaFilter = std::map<std::string, std::optional<std::string>>;

/// In the broker's order.
using Quotas = std::vector<std::pair<std::string, double>>;

/// Of the entities that have exactly the filter's types.
Result<std::map<QuotaEntity, Quotas>> describe_quotas(Admin& admin, const QuotaFilter& filter);
Result<std::map<QuotaEntity, Quotas>> describe_all_quotas(Admin& admin);

/// A change without a value removes that quota.
using QuotaChanges = std::map<std::string, std::optional<double>>;

/// Returns once the brokers show the change.
Status alter_quotas(Admin& admin, const QuotaEntity& entity, const QuotaChanges& changes);
/// The same for thousands of entities in a request. If it fails, some may have been changed.
Status alter_quotas(Admin& admin, const std::map<QuotaEntity, QuotaChanges>& changes);

/// Asks whether alter_quotas() would succeed, and changes nothing.
Status validate_quotas(Admin& admin, const std::map<QuotaEntity, QuotaChanges>& changes);

/// "user 'alice'", "the default client-id and user 'alice'".
std::string text_of(const QuotaEntity& entity);

} // namespace beck::client
