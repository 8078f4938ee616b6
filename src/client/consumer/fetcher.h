#pragma once

#include "client/consumer/consumer_settings.h"
#include "client/consumer/fetch_queue.h"
#include "client/metadata_tracker.h"
#include "protocol/api/list_offsets.h"

namespace beck::client {

/// Where to begin reading a partition.
struct Start {
  /// One of the four at most. With none, auto.offset.reset decides.
  Offset offset;
  /// A time, or one of protocol::offset_query.
  std::optional<int64_t> query;
  /// So many records before the end.
  std::optional<int64_t> tail_count;
  /// This offset, or the partition's start or end if it lies beyond them.
  Offset nearest;

  bool is_given() const { return offset.is_set() || query || tail_count || nearest.is_set(); }
};

/// Which stretch of each partition is read.
struct Bounds {
  /// Where no offset is committed.
  Start start;
  /// Reads only what is there at the start.
  bool stops_at_end = false;
  /// Ends a partition at its first record that is this late, or at the end that it has when this
  /// time comes.
  std::optional<int64_t> until_ms;
  /// A topic that the caller also writes to. It is read from its beginning, whatever the times.
  std::string own_topic;
  /// Partitions that were added since the group last read their topics.
  std::set<TopicPartition> added_partitions;
  /// It is an error if a partition loses records that were read, so that no offset comes twice.
  bool never_goes_back = false;

  /// Whether the reading ends by itself, now or when `until_ms` comes.
  bool has_end() const { return stops_at_end || until_ms; }
};

/// Keeps a FetchQueue filled from the leaders of the assigned partitions, with one fetch out to
/// each, and looks up where partitions start and end.
class Fetcher {
public:
  using Partitions = std::map<TopicPartition, PartitionHandle>;

  struct Events {
    /// The queue has grown, or a lookup has ended.
    Task on_fetched;
    Callback<void(const Error&)> on_error;
  };

  /// The references outlive the fetcher.
  Fetcher(Cluster& cluster, MetadataTracker& metadata, const ConsumerSettings& settings,
          FetchQueue& queue, const Bounds& bounds, Events events);

  /// Without a `start`, that of the bounds counts.
  AssignedPartition& assign(const TopicPartition& name, Start start);
  /// The partitions that there are at the start. Only the first call counts.
  void note_first_partitions(const std::set<TopicPartition>& all);
  /// All that is in a partition made since then is new, however late it is noticed.
  Start start_of_new_partitions() const;
  void unassign(const TopicPartition& name);
  const Partitions& partitions() const { return partitions_; }
  const Bounds& bounds() const { return bounds_; }

  /// From now on a partition is read only as far as its present end. That of each of `all` is
  /// looked up at once, though it may be assigned later or never; that of another when it is.
  void stop_at_end(const std::set<TopicPartition>& all);
  bool stops_at_end() const { return stops_at_end_; }
  /// The partition's end is looked up anew when it is next assigned.
  void forget_end(const TopicPartition& name) { ends_.erase(name); }

  /// Lowers max.partition.fetch.bytes.
  void limit_partitions_to(int32_t bytes) { partition_limit_ = bytes; }

  /// Has it send what it can on the loop's next turn: there is room in the queue, or new metadata.
  void wake();

private:
  using Batch = std::vector<PartitionHandle>;

  void run_round();
  void reset_offset(AssignedPartition& partition, std::string_view why);
  void look_up(BrokerConnection& connection, const Batch& batch);
  void on_offset(const PartitionHandle& partition, int64_t query, Offset offset);
  void begin_at(const PartitionHandle& partition, Offset offset);
  void check_truncation(BrokerConnection& connection, const Batch& batch);
  void on_epoch_end(const PartitionHandle& partition, const Result<Offset>& end);
  FetchQueue::Piece cut_back(const PartitionHandle& partition, Offset kept);
  void refuse_to_go_back(AssignedPartition& partition, std::string_view why);
  void search_tail(const PartitionHandle& partition, FetchQueue::Piece piece);
  void advance_tail_search(const PartitionHandle& partition, Offset position);
  void fetch(BrokerConnection& connection, Batch batch, size_t leader_count);
  void on_fetched(BrokerConnection& connection, const Batch& batch,
                  const Result<protocol::FetchResponse>& response);
  std::optional<FetchQueue::Piece> accept(const PartitionHandle& partition,
                                          const protocol::FetchResponse::PartitionData& answer);
  std::optional<FetchQueue::Piece> start_over(const PartitionHandle& partition);
  void on_failure(AssignedPartition& partition, const Error& error);

  Cluster& cluster_;
  MetadataTracker& metadata_;
  const ConsumerSettings& settings_;
  FetchQueue& queue_;
  const Bounds& bounds_;
  bool stops_at_end_ = false;
  Events events_;
  Partitions partitions_;
  std::optional<std::set<TopicPartition>> first_partitions_;
  /// Unassigned partitions whose ends are being looked up.
  Batch end_lookups_;
  std::map<TopicPartition, Offset> ends_;
  Buffer scratch_;
  int64_t serving_count_ = 0;
  bool has_warned_of_unchecked_truncation_ = false;
  bool is_woken_ = false;
  net::Timer timer_;
  int32_t partition_limit_ = INT32_MAX;
  Lifetime lifetime_;
};

} // namespace beck::client
