#pragma once

#include "config/properties.h"
#include "quorum/member_options.h"

namespace beck::controller {

/// How a QuorumNode behaves. The defaults are those of a cluster's controller. For a real node,
/// quorum_thread.cpp derives all of them from the node's configuration.
struct ControllerOptions {
  quorum::MemberOptions member;
  /// The node's own, as it was started with.
  Properties settings;
  /// A decision that is longer takes several batches. This is half of what Kafka will fetch.
  size_t max_batch_bytes = 4 * mebibyte;

  /// If not, no node can reach the controller but the broker in this process, so no other is given
  /// replicas or waited for.
  bool accepts_other_nodes = true;
  /// The node does not start on a directory that other controllers or brokers share a cluster with.
  bool refuses_cluster_directory = false;
  /// The node ends if the cluster has a feature at a level that beck lacks. If not, it keeps such
  /// levels, and does not show them.
  bool checks_cluster_features = true;
  /// A broker can register only if it supports the cluster's feature levels.
  bool checks_broker_features = true;
  /// The broker with this node's id is fenced, like any other, when its heartbeats stop.
  bool may_fence_own_broker = true;
  /// The controller runs unclean recoveries, unclean elections and preferred elections unasked.
  bool runs_periodic_elections = true;
  /// The node sends ControllerRegistration (KIP-919).
  bool registers_as_controller = true;
};

} // namespace beck::controller
