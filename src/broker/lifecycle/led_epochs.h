#pragma once

#include "replica/cluster_view.h"
#include "storage/data_directories.h"

#include <mutex>

namespace beck::broker {

/// The latest epoch in which this broker has led each replicated partition, kept in a file at the
/// top of the partition's directory.
///
/// A leader commits the records of earlier epochs without writing one of its own. By the epochs of
/// their batches alone, a former leader's log with uncommitted records would then pass for more
/// complete than its own (figure 8 of the Raft paper). Any thread may call it.
class LedEpochs {
public:
  /// Reads the files.
  LedEpochs(NodeId self, const storage::DataDirectories& directories);

  /// Before the replicas act on `image`: fsyncs the epochs that this broker begins to lead in it.
  /// One thread at a time may call it.
  void note(const replica::ClusterView& earlier, const metadata::ClusterImage& image);
  /// Unset if there is none, or if the log, which ends at `end`, has lost what it had then.
  LeaderEpoch of(const replica::Partition& partition, Offset end) const;

private:
  struct Start {
    LeaderEpoch epoch;
    Offset offset;
  };
  /// By topic id and partition.
  using Starts = std::map<std::pair<Uuid, int32_t>, Start>;

  static Starts read(const storage::DataDirectory& directory);
  void write(const storage::DataDirectory& directory, const metadata::ClusterImage& image);

  const NodeId self_;
  mutable std::mutex mutex_;
  std::map<const storage::DataDirectory*, Starts> starts_;
};

} // namespace beck::broker
