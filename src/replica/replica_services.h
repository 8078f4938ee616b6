#pragma once

#include "net/scheduler.h"
#include "replica/isr_tracker.h"
#include "storage/data_directory.h"

namespace beck::replica {

class Flusher;
class Partition;

/// What a broker's replicas have to tell the controller. Any thread may call
/// it, under a partition's lock too.
class ControllerReporter {
public:
  /// The answer goes to Partition::on_isr_response().
  virtual void propose(std::shared_ptr<Partition> partition, IsrProposal proposal) = 0;
  /// A replica is in this directory. `done`, if set, runs on any thread once the controller knows,
  /// unless a later call for the replica comes first.
  virtual void assign_directory(Uuid topic_id, int32_t index, Uuid directory, Task done) = 0;
  /// A replica is offline, or a write has failed and not for lack of space or descriptors. In a
  /// cluster, other brokers take the directory's replicas over.
  virtual void fail_directory(storage::DataDirectory& directory, const Error& cause) = 0;

protected:
  ~ControllerReporter() = default;
};

/// Where partitions send work that must not run on a caller's loop. It outlives them.
struct ReplicaServices {
  Executor& disk;
  Flusher& flusher;
  net::Scheduler& scheduler;
  /// Called, on any thread, when the checkpoints are worth writing again.
  const Task& on_progress;
  /// It may be null where no partition has a follower.
  ControllerReporter* reports = nullptr;
  /// replica.lag.time.max.ms.
  int64_t max_lag_ms = INT64_MAX;
  /// acks.all.fsync.
  bool syncs_acks_all = false;
  /// How long retention and compaction wait after their settings have become stricter, and after a
  /// log has been opened.
  int64_t retention_delay_ms = 0;
  int64_t first_retention_delay_ms = 0;
};

} // namespace beck::replica
