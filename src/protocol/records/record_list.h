#pragma once

#include "protocol/records/cluster_records.h"
#include "protocol/records/controller_records.h"
#include "protocol/records/group_records.h"
#include "protocol/records/security_records.h"
#include "protocol/records/share_group_records.h"
#include "protocol/records/streams_group_records.h"
#include "protocol/records/topic_records.h"

// The stored records that Kafka writes and only the offline tools read. They are part of
// message_list.h.

// clang-format off
#define BECK_FOREIGN_METADATA_RECORDS(X) \
  X(DelegationTokenRecord) X(RemoveDelegationTokenRecord) \
  X(NoOpRecord) X(ZkMigrationStateRecord)

/// Each name stands for a key and a value.
#define BECK_FOREIGN_GROUP_RECORDS(PAIR, X) \
  PAIR(X, ConsumerGroupMetadata) \
  PAIR(X, ConsumerGroupPartitionMetadata) \
  PAIR(X, ConsumerGroupMemberMetadata) \
  PAIR(X, ConsumerGroupTargetAssignmentMetadata) \
  PAIR(X, ConsumerGroupTargetAssignmentMember) \
  PAIR(X, ConsumerGroupCurrentMemberAssignment) \
  PAIR(X, ConsumerGroupRegularExpression) \
  PAIR(X, ShareGroupMemberMetadata) \
  PAIR(X, ShareGroupMetadata) \
  PAIR(X, ShareGroupTargetAssignmentMetadata) \
  PAIR(X, ShareGroupTargetAssignmentMember) \
  PAIR(X, ShareGroupCurrentMemberAssignment) \
  PAIR(X, ShareGroupStatePartitionMetadata) \
  PAIR(X, StreamsGroupMetadata) \
  PAIR(X, StreamsGroupMemberMetadata) \
  PAIR(X, StreamsGroupTargetAssignmentMetadata) \
  PAIR(X, StreamsGroupTargetAssignmentMember) \
  PAIR(X, StreamsGroupCurrentMemberAssignment) \
  PAIR(X, StreamsGroupTopology)

#define BECK_KEY_AND_VALUE(X, Name) X(Name##Key) X(Name##Value)

#define BECK_FOREIGN_RECORDS(X) \
  BECK_FOREIGN_METADATA_RECORDS(X) \
  BECK_FOREIGN_GROUP_RECORDS(BECK_KEY_AND_VALUE, X)
// clang-format on
