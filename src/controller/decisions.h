#pragma once

#include "metadata/cluster_image.h"
#include "metadata/record.h"
#include "protocol/api/allocate_producer_ids.h"
#include "protocol/api/alter_configs.h"
#include "protocol/api/alter_partition.h"
#include "protocol/api/alter_partition_reassignments.h"
#include "protocol/api/assign_replicas_to_dirs.h"
#include "protocol/api/broker_heartbeat.h"
#include "protocol/api/broker_registration.h"
#include "protocol/api/create_partitions.h"
#include "protocol/api/create_topics.h"
#include "protocol/api/delete_topics.h"
#include "protocol/api/describe_quorum.h"
#include "protocol/api/elect_leaders.h"
#include "protocol/api/incremental_alter_configs.h"
#include "protocol/api/list_partition_reassignments.h"
#include "protocol/api/unregister_broker.h"
#include "protocol/api/update_features.h"
#include "protocol/records/control_records.h"

// The controller's rules. Each function looks at the cluster and a request, changes nothing, and
// returns the records that would carry the request out, with the answer to give once they are
// committed. There is no socket, file, clock or thread here.

namespace beck::controller {

/// The most partitions that one request may create.
constexpr int64_t max_partitions_per_request = 10'000;

/// The quorum of one under the controller.
struct QuorumStatus {
  NodeId leader;
  LeaderEpoch epoch;
  int16_t kraft_version = 0;
  /// Null at kraft.version 0.
  const protocol::VotersRecord* voters = nullptr;
  int64_t now_ms = 0;
};

struct Situation {
  const metadata::ClusterImage& image;
  /// The controller's own, which supply defaults.
  config::BrokerSettings settings;
  std::string_view cluster_id;
  /// Where the decision's first record will go.
  Offset next_offset;
  Uuid (*random_id)() = Uuid::random;
  QuorumStatus quorum;
};

using Records = std::vector<metadata::Record>;

template <class Response> struct Decision {
  Records records;
  Response response;
};

// topics.cpp
Decision<protocol::CreateTopicsResponse> decide(const Situation& situation,
                                                const protocol::CreateTopicsRequest& request);
Decision<protocol::CreatePartitionsResponse>
decide(const Situation& situation, const protocol::CreatePartitionsRequest& request);
// topic_deletion.cpp
Decision<protocol::DeleteTopicsResponse> decide(const Situation& situation,
                                                const protocol::DeleteTopicsRequest& request);
// reassignments.cpp
Decision<protocol::ListPartitionReassignmentsResponse>
decide(const Situation& situation, const protocol::ListPartitionReassignmentsRequest& request);
Decision<protocol::AlterPartitionReassignmentsResponse>
decide(const Situation& situation, const protocol::AlterPartitionReassignmentsRequest& request);
Decision<protocol::ElectLeadersResponse> decide(const Situation& situation,
                                                const protocol::ElectLeadersRequest& request);
/// The answer that gives every partition of the request this error.
protocol::ElectLeadersResponse refuse_elections(const protocol::ElectLeadersRequest& request,
                                                const Error& error);
// cluster.cpp
Decision<protocol::UpdateFeaturesResponse> decide(const Situation& situation,
                                                  const protocol::UpdateFeaturesRequest& request);
Decision<protocol::DescribeQuorumResponse> decide(const Situation& situation,
                                                  const protocol::DescribeQuorumRequest& request);
// configs.cpp
Decision<protocol::AlterConfigsResponse> decide(const Situation& situation,
                                                const protocol::AlterConfigsRequest& request);
Decision<protocol::IncrementalAlterConfigsResponse>
decide(const Situation& situation, const protocol::IncrementalAlterConfigsRequest& request);
// brokers.cpp
Decision<protocol::BrokerRegistrationResponse>
decide(const Situation& situation, const protocol::BrokerRegistrationRequest& request);
Decision<protocol::BrokerHeartbeatResponse> decide(const Situation& situation,
                                                   const protocol::BrokerHeartbeatRequest& request);
Decision<protocol::UnregisterBrokerResponse>
decide(const Situation& situation, const protocol::UnregisterBrokerRequest& request);
Decision<protocol::AllocateProducerIdsResponse>
decide(const Situation& situation, const protocol::AllocateProducerIdsRequest& request);
Decision<protocol::AssignReplicasToDirsResponse>
decide(const Situation& situation, const protocol::AssignReplicasToDirsRequest& request);

/// Sets an entry of a response, which has an error code and a message, from an outcome.
void set_outcome(auto& entry, const Status& outcome) {
  constexpr size_t max_message_bytes = 2000;
  entry.error_code = outcome.code();
  entry.error_message =
      outcome ? std::nullopt : std::optional(outcome.error().message.substr(0, max_message_bytes));
}

} // namespace beck::controller
