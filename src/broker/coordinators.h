#pragma once

#include "coordinator/broker_directory.h"
#include "coordinator/group/group_coordinator.h"
#include "coordinator/log_ends.h"
#include "coordinator/share/share_sessions.h"
#include "coordinator/transaction/partition_verifier.h"

namespace beck::broker {

/// All that lives on the coordinators' loop, in an order in which each outlives those after it. It
/// must outlive that loop's last run.
struct Coordinators {
  struct Threads {
    net::EventLoop& loop;
    Executor& shard_loader;
    Executor& workers;
  };

  Coordinators(NodeId self, const config::BrokerSettings& settings,
               const security::ClientSecurity& security, Threads threads,
               Callback<Result<ProducerId>()> new_producer_id);

  /// To be told of every view, in order, before clients can see it. Any thread may call it.
  void follow(const replica::ClusterView& earlier,
              const std::shared_ptr<const replica::ClusterView>& view);

  coordinator::BrokerDirectory peers;
  coordinator::LogEnds log_ends;
  coordinator::GroupCoordinator groups;
  coordinator::ShareCoordinator share_states;
  coordinator::SharePersister share_persister;
  coordinator::ShareSessions share_sessions;
  coordinator::TransactionCoordinator transactions;
  coordinator::PartitionVerifier verifier;
};

} // namespace beck::broker
