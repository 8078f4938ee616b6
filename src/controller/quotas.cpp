#include "security/quotas.h"

#include "controller/decisions.h"
#include "controller/duplicates.h"
#include "metadata/image_records.h"
#include "net/socket.h"

#include <cmath>

// Setting and removing quotas (KIP-546).

namespace beck::controller {
namespace {

using QuotasRequest = protocol::AlterClientQuotasRequest;
namespace entity_type = security::quota_entity;
namespace key = security::quota_key;

constexpr ErrorCode invalid = ErrorCode::invalid_request;

Status check_entity(const security::QuotaEntity& entity) {
  if (entity.empty()) {
    return failure(invalid, "a quota needs a user, a client-id or an ip");
  }
  for (const auto& [type, name] : entity) {
    if (type != entity_type::user && type != entity_type::client_id &&
        type != entity_type::address) {
      return failure(invalid, "quotas are by user, client-id or ip");
    }
    if (name && name->empty()) {
      return failure(invalid, "the {} is empty", type);
    }
    if (type == entity_type::address &&
        (entity.size() > 1 || (name && !net::is_numeric_host(*name)))) {
      return failure(invalid, "an ip must be numeric, and goes with no user or client-id");
    }
  }
  return {};
}

Status check_value(bool is_of_address, std::string_view name, double value) {
  const bool is_bytes = name == key::produced_bytes || name == key::fetched_bytes;
  const bool is_known = is_of_address
                            ? name == key::connections
                            : is_bytes || name == key::request_percentage || name == key::mutations;
  if (!is_known) {
    return failure(invalid, "{} has no quota {}", is_of_address ? "an ip" : "a user or a client-id",
                   name);
  }
  const auto most = static_cast<double>(is_of_address ? INT32_MAX : INT64_MAX);
  const bool is_count = is_bytes || is_of_address;
  if (std::isnan(value) || value <= 0 ||
      (is_count && (value > most || value != std::floor(value)))) {
    return failure(invalid, "{} must be a {}number above 0", name, is_count ? "whole " : "");
  }
  return {};
}

Status alter(const DecisionContext& situation, const security::QuotaEntity& entity,
             const std::vector<QuotasRequest::OpData>& changes, Records& records) {
  if (!repeated_keys(changes, &QuotasRequest::OpData::key).empty()) {
    return failure(invalid, "the request names a quota twice");
  }
  BECK_TRY(check_entity(entity));
  for (const auto& [name, value, removes] : changes) {
    BECK_TRY(removes ? Status() : check_value(entity.contains(entity_type::address), name, value));
  }
  const security::QuotaTable& table = situation.image.policies->quotas;
  const auto known = table.find(entity);
  for (const auto& [name, value, removes] : changes) {
    if (!removes || (known != table.end() && known->second.contains(name))) {
      records.emplace_back(
          metadata::record_of(entity, name, removes ? std::nullopt : std::optional(value)));
    }
  }
  return {};
}

} // namespace

Decision<protocol::AlterClientQuotasResponse> decide(const DecisionContext& situation,
                                                     const QuotasRequest& request) {
  const auto entity_of = [](const QuotasRequest::EntryData& entry) {
    return security::quota_entity_of(entry.entity);
  };
  const auto repeated = repeated_keys(request.entries, entity_of);
  Decision<protocol::AlterClientQuotasResponse> decision;
  std::set<security::QuotaEntity> answered;
  for (const QuotasRequest::EntryData& entry : request.entries) {
    const security::QuotaEntity entity = entity_of(entry);
    if (!answered.insert(entity).second) {
      continue;
    }
    auto& result = decision.response.entries.emplace_back();
    for (const auto& [type, name] : entity) {
      result.entity.push_back({type, name});
    }
    set_outcome(result, repeated.contains(entity)
                            ? failure(invalid, "the request names the entity twice")
                            : alter(situation, entity, entry.ops, decision.records));
  }
  if (request.validate_only) {
    decision.records.clear();
  }
  return decision;
}

} // namespace beck::controller
