#pragma once

#include "base/warning_limiter.h"
#include "broker/lifecycle/identity.h"
#include "broker/lifecycle/leaderless_replicas.h"
#include "broker/metadata_follower.h"
#include "net/watchers.h"

namespace beck::broker {

/// A broker's registration with the controller (KIP-631): it registers, sends heartbeats, and asks
/// to be unfenced and, at the end, to be let go. It belongs to its loop, which the channel answers
/// on.
class Registration {
public:
  /// `config` has its listeners' real ports.
  Registration(net::EventLoop& loop, controller::Channel& channel, const MetadataFollower& metadata,
               const config::NodeConfig& config, const Identity& identity,
               const storage::DataDirectories& directories, const LedEpochs& led_epochs);

  // Any thread may call these three.
  NodeId id() const { return request_.broker_id; }
  /// Whether it is a lone node that no other broker has joined.
  bool is_only_broker() const { return is_only_broker_; }
  /// Unset until it is registered.
  BrokerEpoch epoch() const { return epoch_; }

  /// Why the last request came to nothing. It is sent again.
  const std::optional<Error>& last_error() const { return last_error_; }

  /// Registers anew as one that stopped uncleanly, which gives it a new epoch.
  void revoke_clean_stop();
  /// Until this is called the broker stays fenced.
  void ask_to_be_unfenced();
  void ask_for_controlled_shutdown();
  bool may_shut_down() const { return may_shut_down_; }

  /// Sends a heartbeat without waiting for its time.
  void send_heartbeat_now();
  /// After each new view. It fails if another broker has taken this one's id.
  Status follow(const metadata::ClusterImage& image);

private:
  void send_next();
  void on_registered(const Result<protocol::BrokerRegistrationResponse>& response);
  void on_heartbeat(const Result<protocol::BrokerHeartbeatResponse>& response);
  void send_after(int64_t delay_ms);

  controller::Channel& channel_;
  const MetadataFollower& metadata_;
  const storage::DataDirectories& directories_;
  protocol::BrokerRegistrationRequest request_;
  const config::NodePolicy policy_;
  std::atomic<bool> is_only_broker_;
  const int64_t interval_ms_;

  std::atomic<BrokerEpoch> epoch_{BrokerEpoch()};
  std::optional<Error> last_error_;
  bool wants_registration_ = true;
  bool wants_unfencing_ = false;
  bool wants_shutdown_ = false;
  bool may_shut_down_ = false;
  bool is_sending_ = false;
  bool has_news_ = false;
  LeaderlessReplicas leaderless_;
  LeaderlessReplicas::LogEnds reported_;
  WarningLimiter warnings_;
  net::Timer timer_;
};

} // namespace beck::broker
