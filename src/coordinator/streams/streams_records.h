#pragma once

#include "coordinator/state_machine.h"
#include "coordinator/streams/tasks.h"
#include "protocol/records/streams_group_records.h"

#include <variant>

// The records of __consumer_offsets for streams groups (KIP-1071).

namespace beck::coordinator {

/// With what the group knew at that epoch, so as to notice a change.
using StreamsEpoch = protocol::StreamsGroupMetadataValue;
/// What a member says of itself.
using StreamsMemberMetadata = protocol::StreamsGroupMemberMetadataValue;

struct StreamsChange {
  template <class... Parts> using OneOf = std::variant<std::optional<Parts>...>;

  std::string group;
  std::string member;
  /// Duties are a member's target. No value makes a tombstone.
  OneOf<StreamsEpoch, TargetEpoch, protocol::StreamsTopology, StreamsMemberMetadata, AssignedTasks,
        CurrentTasks>
      value;
};

Record encode_change(const StreamsChange& change);
/// Nothing for a record of another kind.
Result<std::optional<StreamsChange>> decode_streams_change(ByteView key,
                                                           std::optional<ByteView> value);

} // namespace beck::coordinator
