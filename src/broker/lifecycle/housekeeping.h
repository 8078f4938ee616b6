#pragma once

#include "base/warning_limiter.h"
#include "base/worker_pool.h"
#include "broker/metadata_follower.h"
#include "net/scheduler.h"
#include "replica/flusher.h"
#include "replica/local_replicas.h"

namespace beck::broker {

/// One check interval: how long retention waits after its settings have become stricter.
int64_t retention_delay_ms(const config::BrokerSettings& settings);
/// The same after a start, unless log.initial.task.delay.ms is set to less.
int64_t first_retention_delay_ms(const config::BrokerSettings& settings);

/// What the broker does to its logs unasked: checkpoints, retention, compaction, forgetting
/// producers, looking for followers that lag, and opening the logs that had to wait. Any thread may
/// call it.
class Housekeeping {
public:
  /// `metadata_queue` is the follower's, which owns the replicas.
  Housekeeping(net::Scheduler& scheduler, Executor& metadata_queue, MetadataFollower& follower,
               replica::LocalReplicas& replicas, const replica::Flusher& flusher)
      : scheduler_(scheduler), metadata_queue_(metadata_queue), follower_(follower),
        replicas_(replicas), flusher_(flusher) {}

  /// Once the logs are loaded.
  void start(bool may_have_followers);
  /// Cancels a compaction, and waits for that and for retention.
  void stop();

  /// Has the checkpoints written, and postponed logs tried, within about a second.
  void note_progress();
  /// `done` runs once the checkpoints hold all that happened before this call.
  void write_checkpoints(Callback<void(const Status&)> done);

private:
  using Job = void (Housekeeping::*)();

  /// Runs `job` after `delay_ms`, and from then on at the interval in a setting.
  void repeat(Executor& executor, Job job, config::NumberKey setting,
              std::optional<int64_t> delay_ms = std::nullopt);
  void report(const Status& outcome);

  void catch_up();
  void catch_up_if_written();
  void review_followers();
  void expire_producers();
  void apply_retention();
  void compact();

  net::Scheduler& scheduler_;
  Executor& metadata_queue_;
  MetadataFollower& follower_;
  replica::LocalReplicas& replicas_;
  const replica::Flusher& flusher_;

  std::atomic<bool> has_progress_ = false;
  std::atomic<bool> is_stopping_ = false;
  /// How many flushes there had been when catch_up_if_written() last looked.
  int64_t seen_flushes_ = 0;
  WarningLimiter warnings_;
  /// Apart, so that a long compaction does not keep retention from freeing space.
  WorkerPool retention_thread_{"beck-retention", 1};
  /// A sync can take seconds on a busy disk, which the metadata queue must not wait for.
  WorkerPool checkpoint_thread_{"beck-checkpoint", 1};
  WorkerPool review_thread_{"beck-followers", 1};
  WorkerPool cleaner_thread_{"beck-cleaner", 1};
};

} // namespace beck::broker
