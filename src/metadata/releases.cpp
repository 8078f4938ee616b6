#include "metadata/releases.h"

#include <algorithm>
#include <fmt/format.h>

namespace beck::metadata {
namespace {

/// From metadata_version::oldest on.
constexpr std::string_view release_names[] = {
    "3.3-IV3", "3.4-IV0", "3.5-IV0", "3.5-IV1", "3.5-IV2", "3.6-IV0", "3.6-IV1",
    "3.6-IV2", "3.7-IV0", "3.7-IV1", "3.7-IV2", "3.7-IV3", "3.7-IV4", "3.8-IV0",
    "3.9-IV0", "4.0-IV0", "4.0-IV1", "4.0-IV2", "4.0-IV3", "4.1-IV0", "4.1-IV1",
    "4.2-IV0", "4.2-IV1", "4.3-IV0", "4.4-IV0"};
constexpr int16_t last_named = metadata_version::oldest + std::ssize(release_names) - 1;

constexpr int16_t levels_with_new_records[] = {8, 11, 13, 14, 15, 17, 23, 30};

/// The level of metadata.version from which a new cluster has a feature at its newest level.
struct Introduction {
  std::string_view feature;
  int16_t release = 0;
};

constexpr Introduction introductions[] = {
    {metadata_version_feature, 0},     {kraft_version_feature, 21},    {"group.version", 22},
    {transaction_version_feature, 24}, {eligible_leaders_feature, 26}, {"share.version", 28},
    {"streams.version", 29},
};
static_assert(std::size(introductions) == std::size(features));

const Feature* find_feature(std::string_view name) {
  const auto* found = std::ranges::find(features, name, &Feature::name);
  return found == std::end(features) ? nullptr : found;
}

} // namespace

std::optional<std::string_view> release_name(int16_t level) {
  if (level < metadata_version::oldest || level > last_named) {
    return std::nullopt;
  }
  return release_names[level - metadata_version::oldest];
}

Result<int16_t> parse_release(std::string_view text) {
  const std::string_view without_patch = text.substr(0, text.find('.', text.find('.') + 1));
  for (int16_t level = last_named; level >= metadata_version::oldest; --level) {
    const std::string_view name = release_names[level - metadata_version::oldest];
    if (without_patch == name ||
        (without_patch == name.substr(0, name.find('-')) && level <= metadata_version::newest)) {
      return level;
    }
  }
  return failure("'{}' is not a release; they are {}", text, fmt::join(release_names, ", "));
}

bool records_change_between(int16_t lower, int16_t higher) {
  return std::ranges::any_of(levels_with_new_records,
                             [&](int16_t level) { return level > lower && level <= higher; });
}

FeatureLevels levels_of_release(int16_t level) {
  FeatureLevels levels;
  for (const auto& [feature, release] : introductions) {
    levels.emplace(feature, level >= release ? find_feature(feature)->newest : 0);
  }
  levels[std::string(metadata_version_feature)] = level;
  return levels;
}

Result<std::optional<int16_t>> release_needed_by(std::string_view feature, int16_t level) {
  const Feature* known = find_feature(feature);
  if (known == nullptr) {
    return failure("'{}' is not a feature; they are {}, {}", feature, metadata_version_feature,
                   fmt::join(release_features, ", "));
  }
  const int16_t last = feature == metadata_version_feature ? last_named : known->newest;
  if (level < known->oldest || level > last) {
    return failure("{} has the levels {} to {}, not {}", feature, known->oldest, last, level);
  }
  if (feature == eligible_leaders_feature && level > 0) {
    return metadata_version::eligible_leaders;
  }
  return std::nullopt;
}

} // namespace beck::metadata
