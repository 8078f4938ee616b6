#pragma once

#include "base/rate_limit.h"
#include "base/worker_pool.h"
#include "replica/cluster_view.h"
#include "replica/replica_services.h"
#include "storage/data_directories.h"

namespace beck::replica {

/// Moves replicas between this broker's data directories (KIP-113). A future log, in a directory
/// "TOPIC-N.ID-future", follows the replica on a thread of its own, and takes its place once it has
/// caught up and the controller has been told.
class DirectoryMoves {
public:
  /// `queue` is the one on which partitions are placed in the directories.
  DirectoryMoves(Executor& queue, storage::DataDirectories& directories, ReplicaServices services);
  ~DirectoryMoves();

  // These three are for the queue.

  /// Before the logs are opened: completes the moves that a crash has left without their original.
  void recover(const metadata::ClusterImage& image);
  /// After each view. At the first it takes up the moves of the last run.
  void follow(const ClusterView& view);
  /// Starts a move, in place of any other of the replica's. To its own directory, none.
  Status request(const ClusterView& view, const TopicPartition& name,
                 storage::DataDirectory& target);

  Executor& queue() const { return queue_; }

  struct Progress {
    TopicPartition name;
    const storage::DataDirectory* target = nullptr;
    int64_t size_bytes = 0;
    int64_t offset_lag = 0;
  };
  /// Any thread may call this.
  std::vector<Progress> progress() const;

  /// Leaves the future logs for the next run.
  void stop() { worker_.finish(); }

private:
  struct Move;
  using MovePointer = std::shared_ptr<Move>;

  void start(const ClusterView& view, const TopicPartition& name, storage::DataDirectory& target,
             std::string path);
  void cancel(const TopicPartition& name);
  /// These are for the worker.
  void step(const MovePointer& move);
  Result<int64_t> advance(const MovePointer& move);
  void abandon(Move& move, const Status& cause);
  /// On the queue, with the replica's writes held.
  void finish(const MovePointer& move);

  Executor& queue_;
  storage::DataDirectories& directories_;
  const ReplicaServices services_;
  RateLimit rate_;
  /// What recover() has found.
  std::vector<std::tuple<TopicPartition, storage::DataDirectory*, std::string>> unfinished_;
  mutable std::mutex mutex_;
  std::map<TopicPartition, MovePointer> moves_;
  WorkerPool worker_{"beck-moves", 1};
};

} // namespace beck::replica
