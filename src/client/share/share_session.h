#pragma once

#include "client/consumer/fetch_queue.h"
#include "client/group/broker_assignment.h"
#include "client/share/share_settings.h"
#include "protocol/api/share_acknowledge.h"
#include "protocol/api/share_fetch.h"

namespace beck::client {

/// The claim on one record that a fetch gave.
struct RecordLock {
  NodeId broker;
  /// Which of that broker's sessions: locks end with the session that took them.
  int32_t session_number = 0;
  PartitionId partition;
  Offset offset;
};

enum class AcknowledgeType : int8_t {
  accept = protocol::acknowledge_type::accept,
  release = protocol::acknowledge_type::release,
  reject = protocol::acknowledge_type::reject,
};

/// A share consumer's dealings with one broker: fetches, acknowledgements and renewals, one request
/// at a time. A session that is lost is opened anew by the next fetch.
class ShareSession {
public:
  struct Events {
    /// The record lasts only for the call.
    Callback<void(const ConsumedRecord&, const RecordLock&)> on_record;
    /// A request has ended, or advance() has something new to do.
    Task on_change;
    /// So many acknowledgements were not taken, and their records will come again.
    Callback<void(int64_t count, const Error&)> on_acknowledgements_lost;
    Callback<void(const Error&)> on_error;
  };
  using Partitions = std::map<PartitionId, TopicPartition>;

  /// The references outlive the session.
  ShareSession(Cluster& cluster, MetadataTracker& metadata, const ShareSettings& settings,
               const std::string& member_id, NodeId broker, const Events& events);

  /// Sends the acknowledgements that wait, or else asks for `wanted` records of `partitions`.
  void advance(const Partitions& partitions, int32_t wanted);
  /// Sends the acknowledgements that wait, or else ends the session. True once both are done.
  bool advance_closing();

  bool holds(const RecordLock& lock) const;
  void acknowledge(const RecordLock& lock, AcknowledgeType type);
  bool is_open() const { return epoch_ != protocol::share_session_epoch::open; }
  bool has_acknowledgements() const {
    return !waiting_.empty() || !refused_.empty() || !sent_.empty();
  }
  const Status& health() const { return health_; }

private:
  using Place = std::pair<PartitionId, Offset>;
  struct Acknowledgement {
    Offset last;
    int8_t type = 0;
  };
  /// By their first offsets.
  using Acknowledgements = std::map<Place, Acknowledgement>;

  void fetch(const Partitions& partitions, int32_t wanted);
  void on_fetched(const protocol::ShareFetchResponse& response);
  void take_records(PartitionId id, const protocol::ShareFetchResponse::Partition& answer);
  void send_acknowledgements();
  void on_acknowledged(const protocol::ShareAcknowledgeResponse& response);
  void renew_later();
  void give_up(const Acknowledgements& acknowledgements, const Error& cause);
  void on_failure(const Error& error);
  void lose_session(const Error& cause);

  template <class Request, class Handle> void call(Request request, Handle handle, int64_t wait_ms);

  Cluster& cluster_;
  MetadataTracker& metadata_;
  const ShareSettings& settings_;
  const std::string& member_id_;
  const NodeId broker_;
  const Events& events_;
  /// Outlasts the broker's place in the metadata.
  BrokerConnection* connection_ = nullptr;

  int32_t epoch_ = protocol::share_session_epoch::open;
  int32_t session_number_ = 0;
  Partitions partitions_;
  int32_t lock_timeout_ms_ = INT32_MAX;
  /// Records that the caller has, and has not acknowledged.
  std::set<Place> held_;
  Acknowledgements waiting_;
  Acknowledgements sent_;
  /// Refused together, and to be sent again one by one.
  Acknowledgements refused_;
  bool is_busy_ = false;
  Status health_;
  Buffer scratch_;
  Backoff backoff_;
  net::Timer retry_timer_;
  net::Timer renewal_timer_;
  Lifetime lifetime_;
};

} // namespace beck::client
