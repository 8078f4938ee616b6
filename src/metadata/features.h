#pragma once

#include <cstdint>
#include <string_view>

namespace beck::metadata {

constexpr std::string_view metadata_version_feature = "metadata.version";
constexpr std::string_view kraft_version_feature = "kraft.version";
constexpr std::string_view eligible_leaders_feature = "eligible.leader.replicas.version";
constexpr std::string_view transaction_version_feature = "transaction.version";

/// The levels of metadata.version that change what is written.
namespace metadata_version {
constexpr int16_t oldest = 7; // 3.3-IV3
constexpr int16_t migration = 8;
constexpr int16_t scram = 11;
constexpr int16_t steady_leader_epochs = 12;
constexpr int16_t transactions = 13;
constexpr int16_t controller_registrations = 15;
constexpr int16_t directories = 17;
constexpr int16_t eligible_leaders = 23;
constexpr int16_t cordoned_directories = 30;
constexpr int16_t newest = 30; // 4.3-IV0
} // namespace metadata_version

struct Feature {
  std::string_view name;
  int16_t oldest = 0;
  /// Also the level of a new cluster.
  int16_t newest = 0;
};

constexpr Feature features[] = {
    {metadata_version_feature, metadata_version::oldest, metadata_version::newest},
    {kraft_version_feature, 0, 1},
    {eligible_leaders_feature, 0, 1},
    {"group.version", 0, 1},
    {"share.version", 0, 1},
    {"streams.version", 0, 1},
    {transaction_version_feature, 0, 2},
};

} // namespace beck::metadata
