#include "controller/decisions.h"
#include "metadata/releases.h"
#include "protocol/constants.h"

#include <algorithm>

// The cluster as a whole: its feature levels and its controllers.

namespace beck::controller {
namespace {

using Update = protocol::UpdateFeaturesRequest::FeatureUpdateKey;

constexpr int8_t upgrade = 1;
constexpr int8_t unsafe_downgrade = 3;

bool supports(const std::vector<metadata::Broker::BrokerFeature>& features, const Update& update) {
  const int16_t level = update.max_version_level;
  const auto range =
      std::ranges::find(features, update.feature, &metadata::Broker::BrokerFeature::name);
  return range == features.end()
             ? level == 0
             : level >= range->min_supported_version && level <= range->max_supported_version;
}

Status check_is_supported(const DecisionContext& situation, const Update& update) {
  const metadata::ClusterImage& image = situation.image;
  const int16_t level = update.max_version_level;
  const auto* known =
      std::ranges::find(metadata::features, update.feature, &metadata::Feature::name);
  if (known == std::end(metadata::features)) {
    return failure("there is no such feature");
  }
  if (level < known->oldest || level > known->newest) {
    return failure("its levels are {} to {}", known->oldest, known->newest);
  }
  for (const auto& [id, broker] : image.brokers) {
    if (!supports(broker.features, update)) {
      return failure("broker {} does not support that level", id);
    }
  }
  if (situation.metadata_version() < metadata::metadata_version::controller_registrations) {
    return {};
  }
  for (const NodeId id : situation.quorum.voters) {
    const auto found = image.controllers.find(id);
    if (id != situation.quorum.self &&
        (found == image.controllers.end() || !supports(found->second.features, update))) {
      return failure("controller {} has not registered as supporting that level", id);
    }
  }
  return {};
}

/// `release` is the level of metadata.version after the whole request.
Status check_update(const DecisionContext& situation, const Update& update, int16_t release) {
  if (update.upgrade_type < upgrade || update.upgrade_type > unsafe_downgrade) {
    return failure("{} is no type of upgrade", update.upgrade_type);
  }
  BECK_TRY(check_is_supported(situation, update));
  const bool is_kraft = update.feature == metadata::kraft_version_feature;
  const int16_t current =
      is_kraft ? situation.quorum.kraft_version : situation.image.feature_level(update.feature);
  const int16_t level = update.max_version_level;
  if (level != current &&
      (level > current) != (update.upgrade_type == upgrade && !update.allow_downgrade)) {
    return failure("it is at {}, so that is {}", current,
                   level > current ? "an upgrade" : "a downgrade");
  }
  if (is_kraft && level != current) {
    return level > current ? situation.quorum.upgrade
                           : failure("a dynamic quorum cannot become static again");
  }
  if (update.feature == metadata::metadata_version_feature &&
      metadata::records_change_between(level, current)) {
    return failure("that level cannot hold all the metadata of level {}", current);
  }
  BECK_ASSIGN(const auto needed, metadata::release_needed_by(update.feature, level));
  if (needed && *needed > release) {
    return failure("it needs metadata.version {}", *needed);
  }
  return {};
}

/// Eligible leaders are only sound while all brokers agree on this setting (KIP-966).
void unify_min_in_sync(const DecisionContext& situation, Records& records) {
  const std::string name = "min.insync.replicas";
  if (!situation.settings.cluster_wide.contains(name)) {
    const config::BrokerSettings fixed{.fixed = situation.settings.fixed};
    records.emplace_back(
        protocol::ConfigRecord{protocol::resource_type::broker, "", name,
                               std::to_string(fixed.get(config::key::min_insync_replicas))});
  }
  for (const auto& [broker, settings] : situation.image.broker_configs) {
    if (!broker.empty() && settings.contains(name)) {
      records.emplace_back(
          protocol::ConfigRecord{protocol::resource_type::broker, broker, name, std::nullopt});
    }
  }
}

} // namespace

Decision<protocol::UpdateFeaturesResponse> decide(const DecisionContext& situation,
                                                  const protocol::UpdateFeaturesRequest& request) {
  int16_t release = situation.image.feature_level(metadata::metadata_version_feature);
  std::map<std::string_view, const Update*> updates;
  for (const Update& update : request.feature_updates) {
    updates[update.feature] = &update;
    if (update.feature == metadata::metadata_version_feature) {
      release = update.max_version_level;
    }
  }
  Decision<protocol::UpdateFeaturesResponse> decision;
  for (const auto& [feature, update] : updates) {
    const int16_t level = update->max_version_level;
    if (const Status checked = check_update(situation, *update, release); !checked) {
      set_outcome(decision.response,
                  failure(ErrorCode::invalid_update_version, "{} cannot be set to {}: {}", feature,
                          level, checked.error().message));
      return {{}, decision.response};
    }
    if (request.validate_only || feature == metadata::kraft_version_feature) {
      continue;
    }
    if (feature == metadata::eligible_leaders_feature && level > 0) {
      unify_min_in_sync(situation, decision.records);
    }
    decision.records.emplace_back(protocol::FeatureLevelRecord{update->feature, level});
  }
  set_outcome(decision.response, {});
  for (const auto& [feature, update] : updates) {
    decision.response.results.push_back({update->feature, ErrorCode::none, std::nullopt});
  }
  return decision;
}

Decision<protocol::ControllerRegistrationResponse>
decide(const DecisionContext& situation, const protocol::ControllerRegistrationRequest& request) {
  if (situation.metadata_version() < metadata::metadata_version::controller_registrations) {
    return {{}, {0, ErrorCode::unsupported_version, "controllers register from 3.7-IV0 on"}};
  }
  return {{protocol::RegisterControllerRecord{request.controller_id, request.incarnation_id, false,
                                              request.listeners, request.features}},
          {}};
}

} // namespace beck::controller
