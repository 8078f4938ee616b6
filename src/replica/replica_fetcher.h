#pragma once

#include "base/rate_limit.h"
#include "base/warning_limiter.h"
#include "protocol/api/fetch.h"
#include "replica/partition.h"
#include "rpc/broker_connection.h"

namespace beck::replica {

/// What a fetcher is to follow, all of it led by one broker.
struct FetchAssignment {
  struct Followed {
    std::shared_ptr<Partition> partition;
    Uuid topic_id;
    LeaderEpoch epoch;
    bool is_throttled = false;

    bool operator==(const Followed&) const = default;
  };

  Address leader;
  /// This broker's.
  BrokerEpoch broker_epoch;
  std::vector<Followed> partitions;

  bool operator==(const FetchAssignment&) const = default;
};

/// A replica fetcher: it copies partitions from their leader, one fetch at a time, in a fetch
/// session. It belongs to its loop, where it also appends.
class ReplicaFetcher {
public:
  /// `disk` and `rate` outlive it.
  ReplicaFetcher(net::EventLoop& loop, NodeId self, const config::BrokerSettings& settings,
                 Executor& disk, RateLimit& rate, const security::ClientSecurity& security);

  void assign(FetchAssignment assignment);

private:
  using Key = std::pair<Uuid, int32_t>;
  using Answer = protocol::FetchResponse::PartitionData;
  struct Entry {
    FetchAssignment::Followed followed;
    rpc::Backoff backoff;
    /// Nothing if the partition must be asked.
    std::optional<FetchPosition> position;
    int64_t retry_at_ms = 0;
    bool is_behind = true;
  };
  /// The next fetch goes out when the last copy of this is dropped, on any thread.
  struct Round;
  using RoundPointer = std::shared_ptr<Round>;

  void fetch();
  /// How long until it can be fetched; 0 for now.
  int64_t prepare(Entry& entry, int64_t now_ms);
  protocol::FetchRequest next_request(const std::vector<Entry*>& ready);
  void on_response(const Result<protocol::FetchResponse>& response);
  void take(Entry& entry, const FetchPosition& asked, const Answer& answer,
            const RoundPointer& round);
  /// Asks the leader which offsets it has, and moves the log's end into them.
  void handle_out_of_range(Entry& entry, const FetchPosition& asked, const RoundPointer& round);
  void repair_log(Entry& entry, const RoundPointer& round, Callback<Status(Partition&)> repair);
  void back_off(Entry& entry, const Error& cause);
  void end_session();

  net::EventLoop& loop_;
  const NodeId self_;
  Executor& disk_;
  RateLimit& rate_;
  const rpc::ConnectionSettings client_settings_;
  /// With the limits from the settings.
  const protocol::FetchRequest blank_request_;
  const int32_t max_partition_bytes_;
  const int64_t max_backoff_ms_;

  BrokerEpoch broker_epoch_;
  std::optional<rpc::BrokerConnection> connection_;
  std::map<Key, Entry> entries_;
  /// Where the leader has each partition of the session or, without one, of the last request.
  std::map<Key, FetchPosition> sent_;
  int32_t session_id_ = 0;
  int32_t session_epoch_ = 0;
  size_t rotation_ = 0;
  bool is_fetching_ = false;
  bool is_in_round_ = false;
  WarningLimiter warnings_;
  net::Timer timer_;
  Lifetime lifetime_;
};

} // namespace beck::replica
