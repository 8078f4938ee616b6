#pragma once

#include "metadata/image_builder.h"
#include "quorum/batches.h"
#include "replica_logs.h"

namespace beck::simulation {

using Image = std::shared_ptr<const metadata::ClusterImage>;

/// The one true metadata log: each batch as the first node to commit it had it, with what the log
/// up to there comes to. It never takes a snapshot.
class Ledger {
public:
  struct Entry {
    Offset base_offset;
    LeaderEpoch epoch;
    uint32_t crc = 0;
    /// The leader of any later epoch than this must have it.
    LeaderEpoch committed_in;
    Image image;
    uint64_t image_digest = 0;
    std::shared_ptr<const quorum::VoterConfiguration> membership;

    bool is(const record::Batch& batch) const {
      return base_offset == batch.base_offset() && epoch == batch.leader_epoch() &&
             crc == batch.stored_crc();
    }
  };

  /// `logs` follow it.
  Ledger(Stage& stage, ReplicaLogs& logs);

  /// A node in this epoch takes the batch for committed.
  void witness(NodeId node, LeaderEpoch epoch, const record::Batch& batch);

  /// By the offsets at which they end. The first, at 0, stands for the empty log.
  const std::map<Offset, Entry>& entries() const { return entries_; }
  Offset end() const { return entries_.rbegin()->first; }
  const metadata::ClusterImage& image() const { return *entries_.rbegin()->second.image; }
  const quorum::VoterConfiguration& membership() const {
    return *entries_.rbegin()->second.membership;
  }

private:
  Status extend(NodeId node, LeaderEpoch epoch, const record::Batch& batch);
  Status apply(Offset offset, ByteView value);
  void note_voter_changes(NodeId leader, const quorum::Voters& before, const quorum::Voters& after);

  Stage& stage_;
  ReplicaLogs& logs_;
  std::map<Offset, Entry> entries_;
  metadata::ImageBuilder builder_;
  std::map<NodeId, Uuid> first_directories_;
};

} // namespace beck::simulation
