#pragma once

#include "client/consumer/fetcher.h"
#include "client/group/classic_group_protocol.h"
#include "client/group/consumer_group_protocol.h"
#include "client/group/offset_messages.h"

namespace beck::client {

/// Carries out a GroupProtocol against the group's coordinator: it joins, keeps the fetcher's
/// partitions equal to those that it owns, commits, and sends heartbeats. One request is out at a
/// time, so every answer concerns the present generation.
class GroupMember {
public:
  struct Events {
    /// is_stable() may have become true.
    Task on_assigned;
    Callback<void(const Error&)> on_error;
  };

  /// The references outlive the member.
  GroupMember(Cluster& cluster, MetadataTracker& metadata, Fetcher& fetcher,
              const ConsumerSettings& settings, Events events);

  /// To be called with all new metadata. The first call joins the group.
  void subscribe(std::set<std::string> topics);
  /// A release may have been waiting for these records.
  void on_confirmed() { advance(); }

  /// Commits as soon as the request that is out has been answered.
  void commit_now() {
    next_commit_ms_ = 0;
    advance();
  }

  /// Whether the fetcher has the whole of a settled assignment.
  bool is_stable() const;
  /// The failure that is being retried, if any.
  const Status& health() const { return health_; }

  /// Commits, and leaves; a static member keeps its place. It fails if the commit does.
  void close(Done<> done);

private:
  void advance();
  /// True if the partitions have been given up.
  bool release();
  /// Heartbeats, commits and, at rest, the starting offsets of new partitions.
  void send_periodic_requests(bool is_at_rest);
  void advance_closing();
  void finish_closing(const Status& outcome);

  void find_coordinator();
  void join();
  void sync();
  void fetch_offsets(const PartitionSet& partitions);
  void commit(const Positions& positions);
  void heartbeat();
  void leave();
  /// In the consumer protocol, one request is both the join and the heartbeat.
  void consumer_group_heartbeat();
  void check_completeness();
  /// Only a member that stops at the end needs to know that no more partitions are on their way.
  bool awaits_completeness() const;

  /// Sends to the coordinator, lets `handle` judge the response, and then advances.
  template <class Request, class Handle>
  void call(std::string_view purpose, Request request, Handle handle, SendOptions options = {});
  void on_outcome(std::string_view purpose, const Status& outcome);

  Positions uncommitted() const;
  PartitionSet unpositioned() const;
  void drop_lost_partitions();

  Cluster& cluster_;
  MetadataTracker& metadata_;
  Fetcher& fetcher_;
  const ConsumerSettings& settings_;
  Events events_;
  ClassicGroupProtocol classic_protocol_;
  ConsumerGroupProtocol consumer_protocol_;
  /// The one of those two that group.protocol chooses.
  GroupProtocol& protocol_;
  BrokerConnection* coordinator_ = nullptr;
  std::map<TopicPartition, Offset> committed_;

  bool has_started_ = false;
  bool has_read_offsets_ = false;
  /// A partition was assigned that the group has no offset for.
  bool has_uncommitted_start_ = false;
  bool is_busy_ = false;
  /// The request that is out is one that the coordinator may hold until others have joined.
  bool is_rebalancing_ = false;
  bool has_fresh_counts_ = false;
  /// Set when the coordinator takes no commit until this member has joined again.
  bool is_commit_blocked_ = false;
  bool has_failed_ = false;
  /// check_completeness() has run since the last heartbeat.
  bool has_checked_ = false;
  /// The steady time since which it has lacked partitions, or 0.
  int64_t waiting_since_ms_ = 0;
  int64_t next_heartbeat_ms_ = 0;
  int64_t next_commit_ms_ = 0;
  Status health_;
  Done<> on_closed_;
  Status close_status_;
  bool is_closed_ = false;

  Backoff backoff_;
  net::Timer retry_timer_;
  net::Timer timer_;
  net::Timer close_timer_;
  Lifetime lifetime_;
};

} // namespace beck::client
