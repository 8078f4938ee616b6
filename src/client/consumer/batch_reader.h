#pragma once

#include "client/consumer/fetcher.h"

namespace beck::client {

/// Some offsets of one partition.
struct ReadRange {
  static constexpr Offset no_end{INT64_MAX};

  Position from;
  Offset end = no_end;
};

using ReadRanges = std::map<TopicPartition, ReadRange>;

/// Reads the batches of given partitions as they are stored, with no group, for a caller that runs
/// the loop itself. With isolation.level=read_committed it leaves out markers and aborted
/// transactions, and otherwise it shows both.
///
/// No offset comes twice: a partition that is cut back or made anew is an error. Records that are
/// deleted before they are read get a warning.
class BatchReader {
public:
  BatchReader(net::EventLoop& loop, ConsumerSettings settings);

  /// In place of any earlier range of the partition.
  void assign(const TopicPartition& name, const ReadRange& range);
  void unassign(const TopicPartition& name) { fetcher_.unassign(name); }
  /// Moves the end of a partition's range. It may be inside the batch that was taken last.
  void end_at(const TopicPartition& name, Offset end);

  /// Nothing if no batch has arrived. The batch lasts until the next call.
  std::optional<FetchedBatch> next();
  /// Grows whenever an answer arrives.
  int64_t answer_count() const { return answer_count_; }
  /// Runs the loop until something happens. It fails if a partition cannot be read, and if no range
  /// is open-ended also when nothing has come for default.api.timeout.ms.
  Status wait();

  /// Past all that has been taken or left out.
  Position position_of(const TopicPartition& name) const;
  bool is_at_end() const;
  /// Whether each partition's leader had no more to give at the last fetch.
  bool is_caught_up() const;
  /// How many offsets the ranges that have an end still hold.
  int64_t remaining() const;

  /// Reads these ranges, and blocks until it has. `visit` says whether it wants more of the batch's
  /// partition.
  Status read(const ReadRanges& ranges, const Callback<Result<bool>(const FetchedBatch&)>& visit);

private:
  Status health() const;
  void check_health();

  const ConsumerSettings settings_;
  const Bounds bounds_{.never_goes_back = true};
  Cluster cluster_;
  MetadataTracker metadata_;
  FetchQueue queue_;
  Fetcher fetcher_;
  bool is_connected_ = false;
  /// Those that the tracker has yet to be told of.
  std::set<std::string> new_topics_;
  Status status_;
  int64_t answer_count_ = 0;
  /// How long wait() has blocked since a fetch last moved a partition on.
  int64_t waited_ms_ = 0;
  int64_t last_remaining_ = 0;
  net::Timer health_timer_;
};

} // namespace beck::client
