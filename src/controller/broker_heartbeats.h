#pragma once

#include "metadata/cluster_image.h"
#include "protocol/api/broker_heartbeat.h"

namespace beck::controller {

/// What the active controller has heard from brokers (KIP-631). None of it is in the log, so a new
/// controller begins a session for each broker that is unfenced. Times are steady ones.
class BrokerHeartbeats {
public:
  using LogEnd = protocol::BrokerHeartbeatRequest::LogEnd;

  void begin(const metadata::ClusterImage& image, int64_t now_ms);
  /// Returns whether it reports other log ends than the broker's last one did.
  bool note_heartbeat(const metadata::ClusterImage& image,
                      const protocol::BrokerHeartbeatRequest& heartbeat, int64_t now_ms);
  /// After each change of the image.
  void follow(const metadata::ClusterImage& image);
  /// For a time in which the controller could not have heard anything.
  void extend(int64_t span_ms, int64_t now_ms);
  /// Ends one session that has been silent since then, other than that of `spared`.
  std::optional<NodeId> expire(int64_t since_ms, NodeId spared);

  bool is_live(NodeId broker) const { return sessions_.contains(broker); }
  /// Whether it has a session, and has not asked to stop.
  bool is_running(NodeId broker) const;
  bool has_any_besides(NodeId broker) const { return sessions_.size() > sessions_.count(broker); }
  /// Whether every active broker has seen a stopping one's partitions go to others.
  bool is_controlled_shutdown_complete(const metadata::ClusterImage& image, NodeId broker) const;

  /// Whether its heartbeats show a broker that never reports log ends, such as Apache's.
  bool cannot_report(NodeId broker) const;
  /// Null unless this run of the broker has reported it in the partition's present leader epoch.
  const LogEnd* log_end(NodeId broker, const metadata::Topic& topic, int32_t index) const;

private:
  struct Session {
    BrokerEpoch epoch;
    int64_t heard_ms = 0;
    /// The last that the broker has acted on.
    Offset seen;
    /// The last record of its hand-over, if it is stopping.
    Offset handover;
    bool is_stopping = false;
    bool cannot_report = false;
    /// Sorted by partition.
    std::vector<LogEnd> log_ends;
  };

  std::map<NodeId, Session> sessions_;
};

} // namespace beck::controller
