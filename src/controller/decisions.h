#pragma once

#include "base/callback.h"
#include "controller/broker_heartbeats.h"
#include "metadata/features.h"
#include "metadata/record.h"
#include "protocol/api/allocate_producer_ids.h"
#include "protocol/api/alter_client_quotas.h"
#include "protocol/api/alter_configs.h"
#include "protocol/api/alter_partition.h"
#include "protocol/api/alter_partition_reassignments.h"
#include "protocol/api/alter_user_scram_credentials.h"
#include "protocol/api/assign_replicas_to_dirs.h"
#include "protocol/api/broker_heartbeat.h"
#include "protocol/api/broker_registration.h"
#include "protocol/api/controller_registration.h"
#include "protocol/api/create_acls.h"
#include "protocol/api/create_partitions.h"
#include "protocol/api/create_topics.h"
#include "protocol/api/delete_acls.h"
#include "protocol/api/delete_topics.h"
#include "protocol/api/elect_leaders.h"
#include "protocol/api/incremental_alter_configs.h"
#include "protocol/api/list_partition_reassignments.h"
#include "protocol/api/unregister_broker.h"
#include "protocol/api/update_features.h"
#include "security/access.h"

// The controller's rules. Each function looks at the cluster and a request, changes nothing, and
// returns the records that would carry the request out, with the answer to give once they are
// committed. There is no socket, file, clock or thread here.

namespace beck::controller {

/// The most partitions that one request may create.
constexpr int64_t max_partitions_per_request = 10'000;

/// What the controller sees of the quorum under it.
struct QuorumStatus {
  NodeId self;
  std::vector<NodeId> voters;
  int16_t kraft_version = 0;
  /// Why kraft.version cannot go from 0 to 1 just now, if it cannot.
  Status upgrade;
  /// These two are as in ControllerOptions.
  bool accepts_other_nodes = true;
  bool checks_broker_features = true;
};

struct DecisionContext {
  const metadata::ClusterImage& image;
  /// The controller's own, which supply defaults.
  config::BrokerSettings settings;
  std::string_view cluster_id;
  /// Where the decision's first record will go.
  Offset next_offset;
  const BrokerHeartbeats& sessions;
  Callback<Uuid()> random_id = Uuid::random;
  QuorumStatus quorum;
  /// The request is not this node's own.
  bool is_remote = false;
  /// Of whoever asks. What needs a right on the cluster has been checked (permissions.h).
  security::Access access;
  /// Counts partitions that are created or deleted, and fails if the caller's quota forbids more.
  Callback<Status(int64_t partitions)> spend = [](int64_t) { return Status(); };

  int16_t metadata_version() const {
    return image.feature_level(metadata::metadata_version_feature);
  }
};

using Records = std::vector<metadata::Record>;

template <class Response> struct Decision {
  Records records;
  Response response;
};

// topics.cpp
Decision<protocol::CreateTopicsResponse> decide(const DecisionContext& situation,
                                                const protocol::CreateTopicsRequest& request);
Decision<protocol::CreatePartitionsResponse>
decide(const DecisionContext& situation, const protocol::CreatePartitionsRequest& request);
// topic_deletion.cpp
Decision<protocol::DeleteTopicsResponse> decide(const DecisionContext& situation,
                                                const protocol::DeleteTopicsRequest& request);
// reassignments.cpp
Decision<protocol::ListPartitionReassignmentsResponse>
decide(const DecisionContext& situation,
       const protocol::ListPartitionReassignmentsRequest& request);
Decision<protocol::AlterPartitionReassignmentsResponse>
decide(const DecisionContext& situation,
       const protocol::AlterPartitionReassignmentsRequest& request);
// elections.cpp
Decision<protocol::ElectLeadersResponse> decide(const DecisionContext& situation,
                                                const protocol::ElectLeadersRequest& request);
/// Gives partitions back to their first replicas.
Records balance_leaders(const DecisionContext& situation);
/// Of the leaderless partitions, for those whose settings allow it.
Records elect_uncleanly(const DecisionContext& situation);
// leader_reports.cpp
Decision<protocol::AlterPartitionResponse> decide(const DecisionContext& situation,
                                                  const protocol::AlterPartitionRequest& request);
Decision<protocol::AssignReplicasToDirsResponse>
decide(const DecisionContext& situation, const protocol::AssignReplicasToDirsRequest& request);
// cluster.cpp
/// An upgrade of kraft.version is only checked here, as its record is the quorum's.
Decision<protocol::UpdateFeaturesResponse> decide(const DecisionContext& situation,
                                                  const protocol::UpdateFeaturesRequest& request);
Decision<protocol::ControllerRegistrationResponse>
decide(const DecisionContext& situation, const protocol::ControllerRegistrationRequest& request);
// configs.cpp
Decision<protocol::AlterConfigsResponse> decide(const DecisionContext& situation,
                                                const protocol::AlterConfigsRequest& request);
Decision<protocol::IncrementalAlterConfigsResponse>
decide(const DecisionContext& situation, const protocol::IncrementalAlterConfigsRequest& request);
// acls.cpp
Decision<protocol::CreateAclsResponse> decide(const DecisionContext& situation,
                                              const protocol::CreateAclsRequest& request);
Decision<protocol::DeleteAclsResponse> decide(const DecisionContext& situation,
                                              const protocol::DeleteAclsRequest& request);
// credentials.cpp
Decision<protocol::AlterUserScramCredentialsResponse>
decide(const DecisionContext& situation, const protocol::AlterUserScramCredentialsRequest& request);
// quotas.cpp
Decision<protocol::AlterClientQuotasResponse>
decide(const DecisionContext& situation, const protocol::AlterClientQuotasRequest& request);
// brokers.cpp
Decision<protocol::BrokerRegistrationResponse>
decide(const DecisionContext& situation, const protocol::BrokerRegistrationRequest& request);
Decision<protocol::BrokerHeartbeatResponse> decide(const DecisionContext& situation,
                                                   const protocol::BrokerHeartbeatRequest& request);
Decision<protocol::UnregisterBrokerResponse>
decide(const DecisionContext& situation, const protocol::UnregisterBrokerRequest& request);
Decision<protocol::AllocateProducerIdsResponse>
decide(const DecisionContext& situation, const protocol::AllocateProducerIdsRequest& request);
/// For a broker whose session has run out.
Records fence(const DecisionContext& situation, const metadata::Broker& broker);

/// Sets an entry of a response, which has an error code and a message, from an outcome.
void set_outcome(auto& entry, const Status& outcome) {
  constexpr size_t max_message_bytes = 2000;
  entry.error_code = outcome.code();
  entry.error_message =
      outcome ? std::nullopt : std::optional(outcome.error().message.substr(0, max_message_bytes));
}

} // namespace beck::controller
