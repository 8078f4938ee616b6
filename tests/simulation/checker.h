#pragma once

#include "ledger.h"
#include "quorum/member.h"

namespace beck::simulation {

/// What must never happen. It sees every node after each of its steps, and changes none.
class Checker {
public:
  using Condition = Callback<bool(const metadata::ClusterImage&)>;
  /// What a node has told its listener.
  using Publications = std::vector<std::pair<Offset, Image>>;

  Checker(Stage& stage, ReplicaLogs& logs) : stage_(stage), ledger_(stage, logs) {}

  const Ledger& ledger() const { return ledger_; }

  /// Once a process has read its files.
  void on_open(const quorum::ReplicaKey& node, const quorum::Member& member, bool keeps_epoch);
  void on_step(const quorum::ReplicaKey& node, const quorum::Member& member,
               const Publications& published);
  /// A candidate's for itself too.
  void on_vote(const quorum::ReplicaKey& voter, LeaderEpoch epoch,
               const quorum::ReplicaKey& candidate);
  void on_producer_ids(ProducerId first, int32_t count);

  /// A change that was asked for when the ledger ended at `since` has been acknowledged.
  void on_acknowledged(Event change, Offset since, Condition is_shown);
  void on_voters_acknowledged(Offset since, Callback<bool(const quorum::Voters&)> is_shown);
  /// At the end: each of those shows in some entry of the ledger.
  void check_nothing_is_lost();

private:
  /// What was last seen of a node.
  struct Sighting {
    LeaderEpoch epoch;
    Offset end;
    Offset voters_end;
    Offset committed;
    Offset published;
    /// The epoch that this process last led, and whether it has committed in that.
    LeaderEpoch led;
    bool has_committed = false;
  };
  struct Promise {
    Event change;
    Offset since;
    Callback<bool(const Ledger::Entry&)> is_shown;
  };

  void check_new_leader(const quorum::ReplicaKey& node, const quorum::Member& member);
  void check_commits(NodeId node, const quorum::Member& member, Offset from);
  void check_image(NodeId node, Offset end, const metadata::ClusterImage& image);

  Stage& stage_;
  Ledger ledger_;
  std::map<quorum::ReplicaKey, Sighting> sightings_;
  std::map<LeaderEpoch, NodeId> leaders_;
  std::map<std::pair<quorum::ReplicaKey, LeaderEpoch>, quorum::ReplicaKey> votes_;
  /// From the first of a block to the first after it.
  std::map<int64_t, int64_t> producer_ids_;
  std::vector<Promise> promises_;
};

} // namespace beck::simulation
