#pragma once

#include "base/ids.h"
#include "base/result.h"
#include "protocol/api/describe_share_group_offsets.h"

#include <map>

namespace beck::client {

/// How far a share group has got in one partition. What is not known is unset.
struct ShareOffset {
  /// Every record before it is done with.
  Offset start;
  LeaderEpoch leader_epoch;
  /// How many records are not done with.
  std::optional<int64_t> lag;
};

using ShareOffsets = std::map<TopicPartition, ShareOffset>;

/// From the answer to a request for the one group.
Result<ShareOffsets> share_offsets_in(protocol::DescribeShareGroupOffsetsResponse response,
                                      const std::string& group);

} // namespace beck::client
