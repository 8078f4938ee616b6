#pragma once

#include "client/share/share_member.h"
#include "client/share/share_session.h"

namespace beck::client {

/// Reads topics as a member of a share group (KIP-932). It lives on one loop, and must not be
/// destroyed from its own callbacks.
///
/// The caller says how many records it has room for, and acknowledges each that it gets.
/// Until then the record's lock is renewed. One that is unacknowledged at the end is released.
class ShareConsumer {
public:
  struct Events {
    /// The record lasts only for the call.
    Callback<void(const ConsumedRecord&, const RecordLock&)> on_record;
    /// Follows the records of a fetch, among other things.
    Task on_change;
    /// Nothing more will be read; close() is still in order.
    Callback<void(const Error&)> on_error;
    /// Optional: some acknowledgements were not taken, so their records will come again.
    Task on_acknowledgements_lost;
    /// Optional: whether an assigned partition is to be fetched at present.
    Callback<bool(const TopicPartition&)> wants_partition;
  };

  ShareConsumer(net::EventLoop& loop, ShareSettings settings, std::vector<std::string> topics,
                Events events);

  /// A cluster that cannot be reached goes to on_error.
  void start();

  /// How many records the next fetches ask for; with 0 there are none. More may come, since each
  /// broker is asked for that many.
  void want(int64_t count);

  /// False once the record is known to have gone back to the group.
  bool holds(const RecordLock& lock) const { return sessions_.at(lock.broker).holds(lock); }
  /// An acknowledgement that the broker does not take gets a warning, and its record comes again.
  void acknowledge(const RecordLock& lock, AcknowledgeType type);

  /// Asks once how far the whole group has got.
  void fetch_offsets(Done<ShareOffsets> done) { member_.fetch_offsets(std::move(done)); }

  /// Whether it has been assigned a partition, and a broker has answered a fetch.
  bool has_fetched() const;
  /// For each topic that it reads.
  PartitionCounts partition_counts() const;
  /// Why some of what was asked for cannot be read at present, if so. It is being retried.
  Status health() const;

  /// Sends the last acknowledgements and leaves the group. It fails if those are not taken.
  void close(Done<> done);

private:
  void on_metadata();
  void wake();
  void run_round();
  void advance_closing();
  void finish_closing();
  void report_lost_acknowledgements();
  void watch_health(int64_t unhealthy_ms);
  void fail(const Error& error);

  const ShareSettings settings_;
  const std::vector<std::string> topics_;
  Events events_;
  const ShareSession::Events session_events_;
  Cluster cluster_;
  MetadataTracker metadata_;
  ShareMember member_;
  std::map<NodeId, ShareSession> sessions_;
  int32_t wanted_ = 0;
  int64_t lost_acknowledgements_ = 0;
  Error loss_;
  bool is_woken_ = false;
  bool is_stopped_ = false;
  bool is_closing_ = false;
  bool is_leaving_ = false;
  Done<> on_closed_;
  Status close_status_;
  net::Timer timer_;
  Lifetime lifetime_;
};

} // namespace beck::client
