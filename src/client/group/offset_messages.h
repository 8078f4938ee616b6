#pragma once

#include "client/consumer/assigned_partition.h"
#include "client/group/group_protocol.h"
#include "protocol/api/offset_commit.h"
#include "protocol/api/offset_fetch.h"

// A member's OffsetFetch and OffsetCommit, whatever their version.

namespace beck::client {

/// The last version of both that names topics. The next has their ids instead.
constexpr protocol::Version offsets_by_name_version = 9;

using Positions = std::map<TopicPartition, Position>;

protocol::OffsetFetchRequest offset_fetch_request(const std::string& group,
                                                  const PartitionSet& partitions);
/// A partition without a committed offset is absent or unset. Any error in it fails the whole.
Result<Positions> committed_positions(const protocol::OffsetFetchResponse& response);

/// It has the ids of the topics as they were `fetched`, so that a deleted topic's position cannot
/// land on a new topic of the same name.
protocol::OffsetCommitRequest
offset_commit_request(const ConsumerSettings& settings, const GroupProtocol& member,
                      const Positions& positions,
                      const std::map<TopicPartition, PartitionHandle>& fetched);
/// One with ids only if each topic has one.
protocol::Version newest_version_for(const protocol::OffsetCommitRequest& request);
/// The first error, except that a deleted topic's offsets need no commit.
ErrorCode commit_error(const protocol::OffsetCommitResponse& response);

} // namespace beck::client
