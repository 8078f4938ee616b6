#pragma once

#include "coordinator/runtime.h"
#include "replica/cluster_view.h"
#include "replica/partition.h"

#include <deque>

// What runtime.cpp and runtime_writing.cpp share.

namespace beck::coordinator {

struct Runtime::Shard {
  // These wait for the high watermark to reach `end`.
  struct HeldTask {
    Offset end;
    Task run;
  };
  struct HeldReply {
    Offset end;
    Callback<void(const Status&)> send;
    int64_t deadline_ms = 0;
    /// It also waits for so many confirmations of the leadership to have come.
    int64_t confirmations = 0;
  };
  struct Timer {
    int64_t deadline_ms = INT64_MAX;
    net::Scheduler::Handle handle;
  };

  std::shared_ptr<replica::Partition> partition;
  LeaderEpoch epoch;
  /// By the latest view.
  bool has_enough_replicas = true;
  bool is_replicated = false;
  /// Null while it loads.
  std::unique_ptr<StateMachine> machine;
  /// A connection has one request in progress, which bounds both lists.
  std::vector<std::pair<std::optional<std::string>, Operation>> waiting_for_load;
  std::deque<HeldReply> replies;
  /// A few for each subject at most.
  std::deque<HeldTask> after_commit;
  /// Set while it waits for the first reply's deadline.
  std::optional<net::Scheduler::Handle> reply_timer;
  /// For loading again, or for the next look at the replicas.
  net::Scheduler::Handle retry_timer;
  /// One confirmation is asked for at a time, and serves all the replies that were held before.
  int64_t wanted_confirmations = 0;
  int64_t asked_confirmations = 0;
  int64_t confirmations = 0;
  Offset written{0};
  Offset committed{0};
  /// Where the records that last superseded the log start.
  Offset superseded{0};

  /// The partition has said that too few replicas are in sync, and no write is tried meanwhile.
  bool is_under_min_isr = false;
  /// The subjects whose state is ahead of the log, because their records were refused.
  std::set<std::string, std::less<>> unavailable_subjects;

  std::map<std::string, Timer> timers;
  /// After failed writes, timers are held back for ever longer. Or one that writes would have the
  /// shard loaded again and again for as long as the disk is full.
  int64_t timer_pause_ms = 0;
  int64_t timers_resume_ms = 0;
  /// Set while an operation runs whose records belong to a transaction.
  std::optional<Writer> writer;

  int32_t index() const { return partition->name().partition; }
};

/// Whether the error means that the leadership has moved, and not that the log has failed.
inline bool is_move(const Error& error) {
  return error.code == ErrorCode::not_leader_or_follower ||
         error.code == ErrorCode::fenced_leader_epoch ||
         error.code == ErrorCode::unknown_topic_or_partition;
}

template <class Function>
auto Runtime::while_current(const ShardPointer& shard, Function function) {
  return [weak = std::weak_ptr(shard), function = std::move(function)](auto&&... args) mutable {
    if (const ShardPointer alive = weak.lock()) {
      function(alive, std::forward<decltype(args)>(args)...);
    }
  };
}

} // namespace beck::coordinator
