#pragma once

#include "coordinator/cluster_context.h"

#include <memory>
#include <span>

namespace beck::coordinator {

struct Subscriber {
  /// Members that subscribe alike may share it, which spares a large group much work.
  std::shared_ptr<const std::set<Uuid>> topics;
  /// Its target so far, which an assignor replaces.
  PartitionSet partitions;
};

/// The partitions to deal out, in order, of each topic that somebody subscribes to.
using Assignable = std::map<Uuid, std::vector<int32_t>>;

/// Each partition goes to one subscriber, as evenly as the subscriptions allow, and stays where it
/// is unless that needs it to move.
void assign_uniformly(const Assignable& topics, std::span<Subscriber> members);

/// Each topic is cut into runs, given out in the members' order, so that topics of one size are
/// split alike.
void assign_ranges(const Assignable& topics, std::span<Subscriber> members);

/// As assign_uniformly(), but where members outnumber partitions each goes to several.
void assign_shares(const Assignable& topics, std::span<Subscriber> members);

} // namespace beck::coordinator
