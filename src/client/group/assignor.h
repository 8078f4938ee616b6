#pragma once

#include "base/ids.h"
#include "client/partition_counts.h"

#include <map>
#include <optional>
#include <set>
#include <vector>

// How the leader of a classic group shares out partitions. Racks are not considered.

namespace beck::client {

enum class Assignor : uint8_t {
  range,              ///< runs of each topic's partitions
  round_robin,        ///< all partitions dealt out in turn
  sticky,             ///< evenly, moving as few as it can
  cooperative_sticky, ///< as sticky, but one that moves first has a round with no owner (KIP-429)
};

/// Its name in the group protocol: "range", "roundrobin", "sticky" or "cooperative-sticky".
std::string_view name_of(Assignor assignor);
/// By that name, or by the full name of Kafka's class.
std::optional<Assignor> assignor_named(std::string_view name);

using PartitionSet = std::set<TopicPartition>;

struct MemberSubscription {
  std::string member_id;
  std::optional<std::string> instance_id;
  std::set<std::string> topics;
  /// What it says that it had, and in which generation. The later of two claims wins.
  PartitionSet owned;
  int32_t generation = -1;
};

/// The partitions of each member, by its id. Topics missing from `counts` are left out.
std::map<std::string, PartitionSet>
assign(Assignor assignor, std::vector<MemberSubscription> members, const PartitionCounts& counts);

} // namespace beck::client
