#pragma once

#include "base/result.h"
#include "metadata/features.h"

#include <map>

// Kafka's names for the levels of metadata.version, and the levels of the other features that go
// with each.

namespace beck::metadata {

using FeatureLevels = std::map<std::string, int16_t, std::less<>>;

/// The features besides metadata.version, in the order in which Kafka's tools print them.
constexpr std::string_view release_features[] = {kraft_version_feature, transaction_version_feature,
                                                 "group.version",       eligible_leaders_feature,
                                                 "share.version",       "streams.version"};

/// "4.3-IV0" for 30. Kafka 4.3 also names the level after its newest stable one.
std::optional<std::string_view> release_name(int16_t level);

/// The level of "4.0-IV1", or the last stable one of "4.0" or "4.0.2".
Result<int16_t> parse_release(std::string_view text);

/// Whether the records of the metadata log change anywhere after level `lower`, up to `higher`.
bool records_change_between(int16_t lower, int16_t higher);

/// What a cluster that is new at this level of metadata.version has, for every feature.
FeatureLevels levels_of_release(int16_t level);

/// The level of metadata.version that a feature's level needs, if it needs one.
/// Fails on a feature or a level that does not exist.
Result<std::optional<int16_t>> release_needed_by(std::string_view feature, int16_t level);

} // namespace beck::metadata
