#pragma once

#include "client/consumer/consumer_settings.h"
#include "client/consumer/fetch_queue.h"
#include "client/metadata_tracker.h"
#include "protocol/api/list_offsets.h"

namespace beck::client {

/// Where to begin reading a partition.
struct Start {
  /// If unset, `query` says what to look up: a time or one of protocol::offset_query. With neither,
  /// auto.offset.reset decides.
  Offset offset;
  std::optional<int64_t> query;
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

  /// The references outlive the fetcher. With `stops_at_end`, a partition is read only as far as
  /// it reached when it was first assigned.
  Fetcher(Cluster& cluster, MetadataTracker& metadata, const ConsumerSettings& settings,
          FetchQueue& queue, bool stops_at_end, Events events);

  void assign(const TopicPartition& name, Start start);
  void unassign(const TopicPartition& name);
  const Partitions& partitions() const { return partitions_; }

  /// Has it send what it can on the loop's next turn: there is room in the queue, or new metadata.
  void wake();

private:
  using Batch = std::vector<PartitionHandle>;

  void run_round();
  void reset_offset(AssignedPartition& partition, std::string_view why);
  void look_up(BrokerConnection& connection, const Batch& batch);
  void on_offset(const PartitionHandle& partition, int64_t query, Offset offset);
  void fetch(BrokerConnection& connection, Batch batch, size_t leader_count);
  void on_fetched(BrokerConnection& connection, const Batch& batch,
                  const Result<protocol::FetchResponse>& response);
  std::optional<FetchQueue::Piece> accept(const PartitionHandle& partition,
                                          const protocol::FetchResponse::PartitionData& answer);
  void on_failure(AssignedPartition& partition, const Error& error);

  Cluster& cluster_;
  MetadataTracker& metadata_;
  const ConsumerSettings& settings_;
  FetchQueue& queue_;
  const bool stops_at_end_;
  Events events_;
  Partitions partitions_;
  std::map<TopicPartition, Offset> ends_;
  int64_t serving_count_ = 0;
  bool is_woken_ = false;
  net::Timer timer_;
  Lifetime lifetime_;
};

} // namespace beck::client
