#pragma once

#include "base/address.h"
#include "quorum/metadata_log.h"

namespace beck::quorum {

/// The settings controller.quorum.*, with Kafka's defaults.
struct QuorumConfig {
  int64_t election_timeout_ms = 1000;
  int64_t election_backoff_max_ms = 1000;
  int64_t fetch_timeout_ms = 2000;
  int64_t request_timeout_ms = 2000;
  int64_t retry_backoff_ms = 20;
  int32_t fetch_max_bytes = mebibyte;
  int32_t snapshot_max_bytes = mebibyte;
  bool auto_join = false;
};

/// How a Member takes part in its quorum. The defaults are those of a cluster's controller.
struct MemberOptions {
  std::string cluster_id;
  ReplicaKey self;
  CopyKind copy_kind = CopyKind::replica;
  /// If not, the member is only ever an observer, and has no "quorum-state" file.
  bool may_vote = true;
  /// If neither the settings nor the log name any voters, the member makes itself the only one.
  bool forms_own_quorum = false;
  /// As the only voter, the member honours WhenFull::keep_in_memory.
  bool buffers_when_disk_is_full = false;
  /// As the only voter, the member looks for a second quorum among `bootstrap`: see
  /// OtherLeaderSearch.
  bool searches_for_rivals = true;
  /// The listener on which the member reaches the others.
  std::string listener_name;
  /// The member's own. Without any it keeps those that the voters' record gives it.
  Endpoints endpoints;
  /// These count until the log names voters.
  Voters static_voters;
  /// Where to look for a leader, besides at the voters.
  std::vector<Address> bootstrap;
  QuorumConfig tuning;
  SnapshotLimits snapshots;
};

} // namespace beck::quorum
