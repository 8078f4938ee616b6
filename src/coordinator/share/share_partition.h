#pragma once

#include "coordinator/share/in_flight_records.h"
#include "coordinator/share/share_persister.h"
#include "replica/partition.h"

#include <deque>

namespace beck::coordinator {

/// Where a share group's work runs. All of it outlives the queues.
struct ShareThreads {
  net::EventLoop& loop;
  net::Scheduler& scheduler;
  Executor& workers;
  SharePersister& states;
};

/// A partition that this broker leads, as a queue for one share group: it loads the group's state,
/// locks records of the log, and stores what becomes of them. It belongs to the coordinators' loop.
///
/// After any failure it is of no further use, and a new one starts from what was stored.
class SharePartition final : public replica::Watcher,
                             public std::enable_shared_from_this<SharePartition> {
public:
  struct Delivery {
    std::vector<InFlightRecords::Acquired> acquired;
    /// The batches that hold those records.
    FileRange batches;
  };

  SharePartition(ShareKey key, std::shared_ptr<replica::Partition> partition,
                 LeaderEpoch leader_epoch, config::GroupConfig config, ShareThreads threads)
      : key_(std::move(key)), partition_(std::move(partition)), leader_epoch_(leader_epoch),
        config_(std::move(config)), threads_(threads) {}
  SharePartition(const SharePartition&) = delete;
  ~SharePartition() { partition_->unwatch(*this); }

  void load();
  LeaderEpoch leader_epoch() const { return leader_epoch_; }
  void configure(config::GroupConfig config) { config_ = std::move(config); }
  const std::optional<Error>& fault() const { return fault_; }
  /// Those who wait are asked to try again.
  void fail(Error error);
  /// Waiting for its state or for the disk, after which waiters are called.
  bool is_busy() const { return is_busy_; }

  /// Whatever can be had at once, which may be nothing.
  Result<Delivery> acquire(const AcquireRequest& demand, const storage::ReadLimits& limits);
  /// Calls `waiter` once, when there may be more to have, in the order of the tickets. A later call
  /// with one ticket does nothing.
  void wait(uint64_t ticket, Task waiter);
  void stop_waiting(uint64_t ticket) { waiters_.erase(ticket); }
  /// `done` runs once the change and all earlier ones are committed, which may be at once.
  void acknowledge(const std::string& member,
                   std::span<const protocol::AcknowledgementBatch> batches,
                   Callback<void(const Status&)> done);
  void release(const std::string& member);

private:
  using Confirmations = std::vector<Callback<void(const Status&)>>;

  /// `action(queue, args...)`, made to do nothing once the queue is gone or has failed.
  auto while_usable(auto action);
  void wake() override;
  void serve_waiters();
  void choose_start(ShareState state);
  void begin(const ShareState& state);
  Result<Delivery> read_and_lock(const AcquireRequest& demand, BatchSpan offer,
                                 const storage::ReadLimits& limits);
  void warm_up(BatchSpan offer, const storage::ReadLimits& limits);
  void store(ShareUpdate update);
  void store_changes();
  void expire_locks_at(int64_t deadline_ms);

  const ShareKey key_;
  const std::shared_ptr<replica::Partition> partition_;
  const LeaderEpoch leader_epoch_;
  config::GroupConfig config_;
  const ShareThreads threads_;

  int32_t state_epoch_ = 0;
  std::optional<InFlightRecords> records_;
  /// Those who wait for the latest update, until it is committed.
  std::weak_ptr<Confirmations> unconfirmed_;
  /// The updates, in order, that wait until the records that they tell of are synced. Each is sent
  /// even if the queue has gone by then.
  const std::shared_ptr<std::deque<Task>> unsent_ = std::make_shared<std::deque<Task>>();
  std::optional<Error> fault_;
  bool is_busy_ = true;
  /// A worker has just brought the next read into the page cache.
  bool is_warm_ = false;
  Offset seen_high_watermark_;
  /// When the first lock expires, or earlier.
  int64_t timer_ms_ = INT64_MAX;
  net::Scheduler::Handle lock_timer_;
  std::map<uint64_t, Task> waiters_;
  std::atomic<bool> is_awake_ = false;
};

} // namespace beck::coordinator
