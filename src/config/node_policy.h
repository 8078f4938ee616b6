#pragma once

// A lone node has both roles, and its settings name no other controller: a developer's broker,
// started with one command. Others may join it later, unless it has no controller's listener. All
// that such a node does differently is named here, and decided once, in NodeConfig::policy().

namespace beck::config {

/// The defaults are those of a member of a cluster.
struct NodePolicy {
  /// It formats the directories that are new, where a member takes them for unmounted disks.
  bool formats_new_directories = false;
  /// No other node can restore its metadata log. That is trusted after a clean stop, and what a
  /// full disk refuses of a start or a stop waits in memory.
  bool has_only_metadata_log = false;
  /// It makes itself the only voter, looks for no other quorum, and refuses the directory of a
  /// cluster's member.
  bool forms_own_quorum = false;
  /// Without this its broker counts as alive for as long as its controller runs.
  bool may_fence_own_broker = true;
  /// Until another broker registers it has the only replicas. It keeps a directory that fails,
  /// accepts clients only once it leads, and lowers the internal topics' replication to 1.
  bool starts_as_only_broker = false;
  /// It fails to start if it cannot listen for other nodes, or has no way to log in to them.
  bool needs_links_to_nodes = true;
  /// Without this there are no fetchers and no followers, and nothing is kept for a leader to come.
  bool can_have_other_nodes = true;
  /// Without this the active controller is the one in this process. That needs no periodic
  /// heartbeats, is waited for without a limit, and its refusal is final.
  bool can_lose_controller = true;
  /// It logs at the level "info" unless it is told otherwise.
  bool logs_cluster_events = true;
};

} // namespace beck::config
