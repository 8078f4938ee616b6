#pragma once

#include "client/group/broker_assignment.h"
#include "client/share/share_offsets.h"
#include "protocol/api/share_group_heartbeat.h"

namespace beck::client {

/// Keeps a consumer in its share group, and learns which partitions it is to read.
class ShareMember {
public:
  struct Events {
    /// Follows every heartbeat, whether or not assignment() has changed.
    Task on_assigned;
    Callback<void(const Error&)> on_error;
  };

  /// `cluster` outlives the member.
  ShareMember(Cluster& cluster, std::string group, std::vector<std::string> topics, Events events);

  void join();
  /// Tries once. A member that is not seen to leave is only missed later.
  void leave(Task done);

  /// Asks the coordinator once how far the whole group has got.
  void fetch_offsets(Done<ShareOffsets> done);

  const std::string& id() const { return id_; }
  const PartitionIds& assignment() const { return assignment_; }
  /// The failure that is being retried, if any.
  const Status& health() const { return health_; }

private:
  void advance();
  void on_heartbeat(const protocol::ShareGroupHeartbeatResponse& response);
  void on_failure(const Error& cause);

  Cluster& cluster_;
  const std::string group_;
  const std::vector<std::string> topics_;
  const std::string id_ = Uuid::random().to_string();
  Events events_;
  BrokerConnection* coordinator_ = nullptr;
  int32_t epoch_ = member_epoch::join;
  PartitionIds assignment_;
  /// The steady time of the start, or of the last answer that found it with partitions.
  int64_t waiting_since_ms_ = 0;
  bool is_leaving_ = false;
  Status health_;
  Backoff backoff_;
  net::Timer timer_;
  Lifetime lifetime_;
};

} // namespace beck::client
