#pragma once

#include "client/consumer/record_cursor.h"
#include "client/group/standing.h"
#include "protocol/api/offset_commit.h"
#include "protocol/api/offset_fetch.h"

// A member's OffsetFetch and OffsetCommit, whatever their version.

namespace beck::client {

/// Later versions only replace topics' names by their ids.
constexpr protocol::Version newest_offsets_version = 9;

using Positions = std::map<TopicPartition, Position>;

protocol::OffsetFetchRequest offset_fetch_request(const std::string& group,
                                                  const PartitionSet& partitions);
/// A partition without a committed offset is absent or unset. Any error in it fails the whole.
Result<Positions> committed_positions(const protocol::OffsetFetchResponse& response);

protocol::OffsetCommitRequest offset_commit_request(const ConsumerSettings& settings,
                                                    const Standing& membership,
                                                    const Positions& positions);
/// The first error, except that a deleted topic's offsets need no commit.
ErrorCode commit_error(const protocol::OffsetCommitResponse& response);

} // namespace beck::client
