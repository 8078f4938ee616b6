#pragma once

#include "metadata/cluster_image.h"
#include "protocol/api/broker_heartbeat.h"
#include "stage.h"

#include <set>

namespace beck::simulation {

/// The records on the brokers' disks, as far as elections depend on them. It checks that no
/// election that nobody asked for loses a committed record while some replica still has them all.
class ReplicaLogs {
public:
  enum class Loss : uint8_t { wiped, rolled_back };

  explicit ReplicaLogs(Stage& stage) : stage_(stage) {}

  /// The broker may append records wherever it leads in `image`, the latest, and followers may copy
  /// them.
  void write(NodeId broker, const metadata::ClusterImage& image);
  /// What its heartbeat reports, by an image that may be out of date.
  std::vector<protocol::BrokerHeartbeatRequest::LogEnd>
  log_ends(NodeId broker, const metadata::ClusterImage& image);
  /// The broker's run with this incarnation id finds its disk so, once it is registered.
  void lose(Uuid incarnation, Loss loss) { losses_[incarnation] = loss; }
  /// The operator has asked for an unclean election in this topic's first partition.
  void accept_loss(const std::string& topic) { asked_.insert(topic); }

  /// For each change that is committed.
  void follow(const metadata::ClusterImage& before, const metadata::ClusterImage& after);

private:
  /// The leader epoch of each record, which with its offset tells it from any other.
  using Log = std::vector<LeaderEpoch>;
  struct Partition {
    Log committed;
    std::map<NodeId, Log> logs;
    /// The last epoch in which each has led, as broker::LedEpochs has it.
    std::map<NodeId, LeaderEpoch> led;
    /// Whether the last record was committed in a later epoch than its own, which only leaders
    /// know.
    bool is_committed_late = false;
    bool has_lost_led_epoch = false;
    /// Those that have not caught up since.
    std::set<NodeId> rolled_back;
  };

  void apply(NodeId broker, Loss loss);
  void check_election(const metadata::ClusterImage& before, const metadata::ClusterImage& after,
                      const metadata::Topic& topic, int32_t index);

  Stage& stage_;
  std::map<std::pair<Uuid, int32_t>, Partition> partitions_;
  std::map<Uuid, Loss> losses_;
  std::set<std::string> asked_;
};

} // namespace beck::simulation
