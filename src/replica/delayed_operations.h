#pragma once

#include "replica/offset_waiters.h"
#include "replica/reading.h"

#include <unordered_set>

namespace beck::replica {

/// One partition's share of Kafka's purgatory: the delayed fetches that wait for more to read, and
/// the delayed produces that wait for the high watermark. It is part of a Partition, under whose
/// lock it is used. It owns the produces' callbacks, and does not own the watchers.
class DelayedOperations {
public:
  using ProduceWaiters = OffsetWaiters<Callback<void(Status)>>;

  /// The partition as its readers see it.
  struct Visible {
    LeaderEpoch epoch;
    /// For consumers.
    Offset high_watermark;
    /// For those who read with Isolation::none.
    Offset end;
  };

  void watch(Watcher& watcher, Isolation isolation) {
    (isolation == Isolation::none ? replica_watchers_ : consumer_watchers_).insert(&watcher);
  }
  void unwatch(Watcher& watcher) {
    consumer_watchers_.erase(&watcher);
    replica_watchers_.erase(&watcher);
  }

  /// What wake_fetches() was last given.
  const Visible& last_visible() const { return visible_; }
  /// Wakes the fetches for which something has changed, or all if the partition `is_offline` or
  /// in another epoch. Returns whether it is either, so that all else that waits is to fail.
  bool wake_fetches(const Visible& now, bool is_offline) {
    const Visible before = std::exchange(visible_, now);
    const bool is_over = before.epoch != now.epoch || is_offline;
    if (before.end != now.end || is_over) {
      wake_replicas();
    }
    if (before.high_watermark != now.high_watermark || is_over) {
      wake(consumer_watchers_);
    }
    return is_over;
  }
  void wake_replicas() const { wake(replica_watchers_); }

  /// By the offset after their records. They are to be called outside the lock.
  ProduceWaiters& produces() { return produces_; }

private:
  static void wake(const std::unordered_set<Watcher*>& watchers) {
    for (Watcher* watcher : watchers) {
      watcher->wake();
    }
  }

  Visible visible_;
  std::unordered_set<Watcher*> consumer_watchers_;
  std::unordered_set<Watcher*> replica_watchers_;
  ProduceWaiters produces_;
};

} // namespace beck::replica
