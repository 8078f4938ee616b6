#include "base/address.h"
#include "base/text.h"
#include "controller/decisions.h"
#include "metadata/releases.h"
#include "protocol/constants.h"
#include "protocol/topic_name.h"

#include <algorithm>

// The cluster as a whole: its feature levels and its quorum.

namespace beck::controller {
namespace {

using protocol::DescribeQuorumResponse;
using Update = protocol::UpdateFeaturesRequest::FeatureUpdateKey;

constexpr int8_t upgrade = 1;
constexpr int8_t unsafe_downgrade = 3;

Status check_is_supported(const metadata::ClusterImage& image, const Update& update) {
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
    const auto range =
        std::ranges::find(broker.features, update.feature, &metadata::Broker::BrokerFeature::name);
    if (range == broker.features.end()
            ? level != 0
            : level < range->min_supported_version || level > range->max_supported_version) {
      return failure("broker {} does not support that level", id);
    }
  }
  return {};
}

/// `release` is the level of metadata.version after the whole request.
Status check_update(const Situation& situation, const Update& update, int16_t release) {
  if (update.upgrade_type < upgrade || update.upgrade_type > unsafe_downgrade) {
    return failure("{} is no type of upgrade", update.upgrade_type);
  }
  BECK_TRY(check_is_supported(situation.image, update));
  const bool is_kraft = update.feature == metadata::kraft_version_feature;
  const int16_t current =
      is_kraft ? situation.quorum.kraft_version : situation.image.feature_level(update.feature);
  const int16_t level = update.max_version_level;
  if (level != current && (level > current) != (update.upgrade_type == upgrade)) {
    return failure("it is at {}, so that is {}", current,
                   level > current ? "an upgrade" : "a downgrade");
  }
  if (is_kraft && level != current) {
    return failure("a lone node keeps the level that it was formatted with");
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
void unify_min_in_sync(const Situation& situation, Records& records) {
  const std::string name = "min.insync.replicas";
  if (!situation.settings.cluster_wide.contains(name)) {
    const config::BrokerSettings fixed{.fixed = situation.settings.fixed};
    records.emplace_back(
        protocol::ConfigRecord{protocol::resource_type::broker, "", name, fixed.text(name)});
  }
  for (const auto& [broker, settings] : situation.image.broker_configs) {
    if (!broker.empty() && settings.contains(name)) {
      records.emplace_back(
          protocol::ConfigRecord{protocol::resource_type::broker, broker, name, std::nullopt});
    }
  }
}

/// At kraft.version 0 the voter is only in the settings.
protocol::VotersRecord::Voter lone_voter(const Situation& situation) {
  if (const auto* voters = situation.quorum.voters; voters != nullptr && !voters->voters.empty()) {
    return voters->voters.front();
  }
  protocol::VotersRecord::Voter voter{situation.quorum.leader};
  const std::string listed = situation.settings.text("controller.quorum.voters");
  const auto names = split_list(situation.settings.text("controller.listener.names"));
  if (const auto address = Address::parse(listed.substr(listed.find('@') + 1));
      address && !names.empty()) {
    voter.endpoints.push_back({to_upper(names.front()), address->host, address->port});
  }
  return voter;
}

} // namespace

Decision<protocol::UpdateFeaturesResponse> decide(const Situation& situation,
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
  return decision;
}

Decision<DescribeQuorumResponse> decide(const Situation& situation,
                                        const protocol::DescribeQuorumRequest& request) {
  DescribeQuorumResponse response;
  for (const auto& topic : request.topics) {
    response.topics.push_back({topic.topic_name});
    for (const auto& [index] : topic.partitions) {
      response.topics.back().partitions.push_back(
          {index, ErrorCode::unknown_topic_or_partition,
           fmt::format("the quorum has only {}-0", protocol::metadata_topic)});
    }
  }
  if (request.topics.size() != 1 || request.topics[0].topic_name != protocol::metadata_topic ||
      request.topics[0].partitions.size() != 1 ||
      request.topics[0].partitions[0].partition_index != 0) {
    return {{}, std::move(response)};
  }
  const QuorumStatus& quorum = situation.quorum;
  const auto voter = lone_voter(situation);
  // The answer is held until all of the log is committed.
  response.topics[0].partitions[0] = {
      .leader_id = quorum.leader,
      .leader_epoch = quorum.epoch,
      .high_watermark = situation.next_offset,
      .current_voters = {{quorum.leader, voter.voter_directory_id, situation.next_offset,
                          quorum.now_ms, quorum.now_ms}}};
  response.nodes.push_back({quorum.leader});
  for (const auto& [name, host, port] : voter.endpoints) {
    response.nodes[0].listeners.push_back({name, host, port});
  }
  return {{}, std::move(response)};
}

} // namespace beck::controller
