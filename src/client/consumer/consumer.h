#pragma once

#include "client/consumer/subscription.h"
#include "client/group/group_member.h"

namespace beck::client {

/// Reads topics, alone or as a member of a consumer group. It lives on one loop, and must not be
/// destroyed from its own callbacks.
///
/// The caller takes records with peek() and pop(), makes a checkpoint, and confirms it once those
/// records are dealt with. Only confirmed records are committed, and a rebalance waits for the
/// rest. A caller that stops taking records stops the fetching, but stays in its group.
class Consumer {
public:
  struct Events {
    /// peek() or is_at_end() may answer differently.
    Task on_change;
    /// Nothing more will be read; close() is still in order.
    Callback<void(const Error&)> on_error;
  };

  Consumer(net::EventLoop& loop, ConsumerSettings settings, Subscription subscription,
           Events events);

  /// A cluster that cannot be reached goes to on_error.
  void start();

  /// Null if no record is ready. It lasts until pop(), or until the caller returns to the loop.
  const ConsumedRecord* peek() {
    const ConsumedRecord* record = queue_.peek();
    if (record == nullptr) [[unlikely]] {
      on_queue_empty();
    }
    return record;
  }
  void pop() { queue_.pop(); }

  /// Covers the records popped since the last one.
  Checkpoint checkpoint();
  /// Right after pop(), for a caller that makes its own checkpoints, record by record.
  Checkpoint::Mark last_popped() const { return queue_.last_popped(); }
  void confirm(const Checkpoint& checkpoint);

  /// Commits what is confirmed without waiting for auto.commit.interval.ms.
  void commit_now();

  /// Takes back the popped records of a partition from `offset` on, in place of confirming them.
  /// They come again after `delay_ms`, while other partitions go on. Earlier ones must be
  /// confirmed.
  void put_back(const PartitionHandle& partition, Offset offset, int64_t delay_ms);
  /// Fetches no more of a partition until put_back() or resume(). What has been fetched still
  /// comes.
  static void pause(const PartitionHandle& partition) { partition->is_paused = true; }
  void resume(const TopicPartition& name);
  /// Lowers max.partition.fetch.bytes.
  void limit_partitions_to(int32_t bytes) { fetcher_.limit_partitions_to(bytes); }

  const Fetcher::Partitions& partitions() const { return fetcher_.partitions(); }
  /// How many records the subscription's selector has passed over.
  int64_t passed_over() const { return queue_.passed_over(); }

  /// Whether the subscription's bounds have an end, and every record before it has been popped.
  bool is_at_end() const;
  /// How many offsets lie before that end, once it is known.
  std::optional<int64_t> remaining() const;
  /// For each topic that it reads, one more than its highest assigned partition.
  PartitionCounts partition_counts() const;
  /// When is_at_end() and all is confirmed: goes on with what Bounds::own_topic has gained.
  void extend_own_topic();

  /// Why some of what was asked for cannot be read at present, if so. It is being retried.
  Status health() const;

  /// For a caller that gives up waiting for records. It fails if health() does or an end has not
  /// been reached, and warns of an open transaction or an unfinished rebalance.
  Status explain_timeout();

  /// Commits what is confirmed and leaves the group. It fails if the commit does.
  void close(Done<> done);

private:
  void on_metadata();
  Status check_named_topics() const;
  std::set<TopicPartition> partitions_of(const std::set<std::string>& topics) const;
  void assign_all(const std::set<TopicPartition>& partitions);
  void on_queue_empty();
  void watch_health();
  /// Warns of the partitions that one has held back for `min_ms`, once for each.
  void report_open_transactions(int64_t min_ms);
  void fail(const Error& error);

  const ConsumerSettings settings_;
  const Subscription subscription_;
  Events events_;
  Cluster cluster_;
  MetadataTracker metadata_;
  FetchQueue queue_;
  Fetcher fetcher_;
  std::optional<GroupMember> member_;
  /// Without a group: the topic that each assigned partition is of, which may be made anew.
  std::map<TopicPartition, Uuid> topic_ids_;
  /// The end has been asked for, or Bounds::until_ms has come.
  bool is_bounded_;
  bool is_stopped_ = false;
  /// The steady time since which health() has been failing, or 0.
  int64_t unhealthy_since_ms_ = 0;
  net::Timer health_timer_;
  net::Timer until_timer_;
  Lifetime lifetime_;
};

} // namespace beck::client
