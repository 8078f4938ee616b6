#pragma once

#include "config/node_config.h"
#include "controller/quorum_node.h"
#include "controller/remote_requests.h"
#include "net/loop_thread.h"

namespace beck::controller {

/// Runs a QuorumNode in the real world, on a thread of its own, and is its broker's way to the
/// active controller, here or elsewhere. Any thread may call the methods that say so; the others
/// belong to the main loop.
class QuorumThread final : public Channel, private quorum::World, private MetadataListener {
public:
  /// What a controller can tell anyone without being active.
  struct ControllerStatus {
    std::shared_ptr<const metadata::ClusterImage> image =
        std::make_shared<metadata::ClusterImage>();
    NodeId leader;
    int16_t kraft_version = 0;
    LeaderEpoch epoch{0};
  };

  /// `config` has its listeners' real ports. `broker` is null for a node that is none. `on_failure`
  /// runs on the main loop, when the metadata can no longer be kept.
  QuorumThread(net::EventLoop& main_loop, const config::NodeConfig& config,
               const security::ClientSecurity& security, const std::string& cluster_id,
               NodeId node_id, storage::DataDirectory& directory, MetadataListener* broker,
               Callback<void(const Error&)> on_failure);
  ~QuorumThread() override { stop(); }

  Status open() { return node_.open(); }
  void start();
  /// Hands the lead on, if it has it, and then calls `done` on the main loop.
  void leave(Task done);
  void stop();
  /// After stop(). False if the files will need recovery.
  Result<bool> close() { return node_.member().close(); }

  // Any thread may call these.
  void send(AnyControllerRequest call) override;
  int16_t kraft_version() const override { return status().kraft_version; }
  ControllerStatus status() const;
  /// What has come to this node's own controller. It is answered on the quorum's thread.
  void serve(AnyControllerRequest call);
  void serve(quorum::AnyRaftRequest call);

private:
  void run(Task task);
  void poll();
  void register_controller();

  int64_t steady_ms() const override;
  int64_t wall_ms() const override;
  uint64_t random_bits() override { return beck::random_bits(); }
  Uuid random_id() override { return Uuid::random(); }
  void send(const Address& address, quorum::AnyRaftRequest call) override;
  void abandon_requests() override;
  void run_in_background(Task work, Task then) override;
  void on_commit(Offset end, std::shared_ptr<const metadata::ClusterImage> image) override;

  net::EventLoop& main_loop_;
  MetadataListener* const broker_;
  const Callback<void(const Error&)> on_failure_;
  const ControllerOptions options_;
  const Uuid incarnation_ = Uuid::random();
  RemoteRequests requests_;
  mutable std::mutex mutex_;
  ControllerStatus status_;

  net::LoopThread thread_{"beck-quorum"};
  WorkerPool snapshot_writer_{"beck-snapshots", 1};
  // These belong to that thread.
  const rpc::ConnectionSettings connection_settings_;
  std::map<Address, rpc::BrokerConnection> connections_;
  std::optional<net::Timer> timer_;
  QuorumNode node_;
  quorum::Member::KnownLeader leader_;
  LeaderEpoch epoch_;
  bool is_registering_ = false;
  int64_t next_registration_ms_ = 0;
  bool has_ended_ = false;
  Task on_left_;
};

} // namespace beck::controller
