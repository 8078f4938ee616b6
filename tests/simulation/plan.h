#pragma once

#include "chance.h"
#include "controller/active_controller.h"

namespace beck::simulation {

constexpr const char* cluster_id = "simulated";
constexpr const char* listener_name = "CONTROLLER";

enum class QuorumKind : uint8_t { fixed, dynamic, upgrading };

/// What a seed decides before its run begins. The nodes are numbered from 1: first the voters, then
/// the controllers that may become voters, and then the observers.
struct Plan {
  explicit Plan(Chance& chance);

  QuorumKind kind;
  int32_t voters;
  int32_t spares;
  int32_t observers;
  /// The one voter is started as a lone node is.
  bool has_original;
  /// It loses its disk once. Voters 1 and 2 are then never removed, so that a majority lasts.
  NodeId wiped;

  quorum::QuorumConfig tuning;
  quorum::SnapshotLimits snapshots;
  size_t max_batch_bytes;
  bool has_eligible_leaders;
  /// With 1, brokers have the ids of controllers, as those in one process do.
  int32_t first_broker;

  int64_t max_latency_ms;
  int64_t loss_percent;
  int64_t delay_percent;
  int64_t duplicate_percent;
  /// For how long there are faults.
  int64_t storm_ms;
  /// The mean times between two faults, and between two requests.
  int64_t fault_interval_ms;
  int64_t request_interval_ms;

  int32_t controllers() const { return voters + spares; }
  int32_t nodes() const { return controllers() + observers; }
  /// Every other span of time is in proportion to this.
  int64_t beat_ms() const { return tuning.election_timeout_ms; }

  controller::ControllerOptions options_of(const quorum::ReplicaKey& node) const;
  std::string to_string() const;
};

/// A node's port is its id.
Address address_of(NodeId node);
quorum::Endpoints endpoints_of(NodeId node);

} // namespace beck::simulation
