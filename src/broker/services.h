#pragma once

#include "base/executor.h"
#include "base/ids.h"

#include <memory>

namespace beck {
class RateLimit;
}
namespace beck::net {
class Scheduler;
}
namespace beck::coordinator {
class PartitionVerifier;
class GroupCoordinator;
class LogEnds;
class ShareCoordinator;
class ShareDelivery;
class SharePersister;
class TransactionCoordinator;
} // namespace beck::coordinator
namespace beck::replica {
struct ClusterView;
class DirectoryMoves;
} // namespace beck::replica
namespace beck::storage {
class DataDirectories;
}

namespace beck::broker {

class AutoCreation;
class FetchSessions;
class Forwarder;
class Housekeeping;
class MetadataFollower;
class ProducerIds;

/// The parts of a broker that handlers call, from any thread.
struct Services {
  NodeId node_id;
  std::string cluster_id;
  MetadataFollower& metadata;
  Forwarder& controller;
  coordinator::GroupCoordinator& groups;
  coordinator::ShareCoordinator& share_states;
  coordinator::ShareDelivery& share_delivery;
  coordinator::TransactionCoordinator& transactions;
  coordinator::SharePersister& share_persister;
  coordinator::PartitionVerifier& verifier;
  coordinator::LogEnds& log_ends;
  AutoCreation& auto_creation;
  ProducerIds& producer_ids;
  FetchSessions& fetch_sessions;
  Housekeeping& housekeeping;
  const storage::DataDirectories& directories;
  /// For the part of a request that would hold up a loop.
  Executor& workers;
  net::Scheduler& scheduler;
  replica::DirectoryMoves& moves;
  /// leader.replication.throttled.rate.
  RateLimit& leader_rate;

  std::shared_ptr<const replica::ClusterView> view() const;
};

} // namespace beck::broker
