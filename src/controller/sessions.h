#pragma once

#include "metadata/cluster_image.h"
#include "protocol/api/broker_heartbeat.h"

namespace beck::controller {

/// What the active controller has heard from brokers (KIP-631). None of it is in the log, so a new
/// controller begins a session for each broker that is unfenced. Times are steady ones.
class Sessions {
public:
  void begin(const metadata::ClusterImage& image, int64_t now_ms);
  void note_heartbeat(const metadata::ClusterImage& image,
                      const protocol::BrokerHeartbeatRequest& heartbeat, int64_t now_ms);
  /// After each change of the image.
  void follow(const metadata::ClusterImage& image);
  /// For a time in which the controller could not have heard anything.
  void extend(int64_t span_ms, int64_t now_ms);
  /// Ends one session that has been silent since then, other than that of `spared`.
  std::optional<NodeId> expire(int64_t since_ms, NodeId spared);

  bool is_live(NodeId broker) const { return sessions_.contains(broker); }
  bool has_any_besides(NodeId broker) const { return sessions_.size() > sessions_.count(broker); }
  /// Whether every active broker has seen a stopping one's partitions go to others.
  bool is_handover_known(const metadata::ClusterImage& image, NodeId broker) const;

private:
  struct Session {
    BrokerEpoch epoch;
    int64_t heard_ms = 0;
    /// The last that the broker has acted on.
    Offset seen;
    /// The last record of its hand-over, if it is stopping.
    Offset handover;
  };

  std::map<NodeId, Session> sessions_;
};

} // namespace beck::controller
