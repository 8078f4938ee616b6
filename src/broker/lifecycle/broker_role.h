#pragma once

#include "broker/forwarder.h"
#include "broker/lifecycle/controller_reports.h"
#include "broker/lifecycle/coordinators.h"
#include "broker/lifecycle/housekeeping.h"
#include "broker/lifecycle/main_loop.h"
#include "broker/lifecycle/registration.h"
#include "broker/records/fetch_sessions.h"
#include "broker/transactions/producer_ids.h"
#include "net/loop_thread.h"
#include "replica/directory_moves.h"
#include "replica/flusher.h"
#include "replica/replica_fetchers.h"
#include "server/server.h"

namespace beck::broker {

/// The part of a node that holds partitions and serves clients. It belongs to the main loop.
class BrokerRole {
public:
  /// `config` has its listeners' real ports.
  BrokerRole(MainLoop& main, const config::NodeConfig& config, const Identity& identity,
             storage::DataDirectories& directories, SharedLimits& limits,
             security::ClientSecurity to_brokers, size_t max_connections);
  ~BrokerRole() { end_threads(); }

  MetadataFollower& metadata() { return follower_; }
  /// After join().
  Forwarder& forwarder() { return *forwarder_; }
  Coordinators& coordinators() { return *coordinators_; }

  /// Registers, loads the logs while fenced, and only then asks to lead. While it waits for a
  /// cluster it calls `check_wanted`, if that is set, and gives up with its error.
  Status join(controller::Channel& controller, std::vector<BoundListener> listeners,
              const Callback<Status()>& check_wanted);
  /// Has other brokers take over, as far as they will.
  void leave();
  void waive_handover() { hands_over_ = false; }
  void end_threads();
  /// After that: syncs the logs, and says whether all can do without recovery.
  Result<bool> close() { return replicas_->close(); }
  BrokerEpoch epoch() const { return registration_->epoch(); }

private:
  void wire(controller::Channel& controller);
  MetadataFollower::View make_view(const replica::ClusterView& earlier,
                                   std::shared_ptr<const metadata::ClusterImage> image);
  void give_up(const storage::DataDirectory& directory, const Error& cause);
  Status serve(std::vector<BoundListener> listeners);
  bool is_shown_fenced() const;
  bool has_heirs() const;

  MainLoop& main_;
  const config::NodeConfig& config_;
  const config::BrokerSettings settings_;
  const Identity& identity_;
  storage::DataDirectories& directories_;
  SharedLimits& limits_;
  const security::ClientSecurity to_brokers_;
  const size_t max_connections_;
  bool hands_over_ = settings_.flag("controlled.shutdown.enable");

  // In an order in which each outlives those after it.
  LedEpochs led_epochs_{identity_.node_id, directories_};
  RateLimit leader_rate_;
  std::unique_ptr<replica::ReplicaFetchers> fetchers_;
  net::LoopThread coordinator_thread_{"beck-groups"};
  WorkerPool metadata_queue_{"beck-metadata", 1};
  WorkerPool disk_workers_;
  WorkerPool flush_threads_{"beck-flush", storage::max_separate_flushes};
  WorkerPool shard_loader_{"beck-loader", 1};
  WorkerPool request_workers_;
  net::Scheduler scheduler_{main_.loop};
  replica::Flusher flusher_{flush_threads_, scheduler_};
  const Task on_progress_ = [this] { housekeeping_->note_progress(); };

  std::unique_ptr<replica::LocalReplicas> replicas_;
  std::unique_ptr<replica::DirectoryMoves> moves_;
  std::unique_ptr<Coordinators> coordinators_;
  MetadataFollower follower_;
  std::unique_ptr<Housekeeping> housekeeping_;
  std::unique_ptr<Registration> registration_;
  std::unique_ptr<ControllerReports> reports_;
  std::unique_ptr<Forwarder> forwarder_;
  std::unique_ptr<ProducerIds> producer_ids_;
  std::unique_ptr<FetchSessions> fetch_sessions_;
  std::unique_ptr<Services> services_;
  std::unique_ptr<Server> server_;
};

} // namespace beck::broker
