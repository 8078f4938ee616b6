#pragma once

#include "coordinator/state_machine.h"
#include "protocol/records/group_records.h"

#include <variant>

// The records of __consumer_offsets that classic groups use. No value makes a tombstone.

namespace beck::coordinator {

struct OffsetChange {
  std::string group;
  TopicPartition partition;
  std::optional<protocol::OffsetCommitValue> value;
};

struct GroupChange {
  std::string group;
  std::optional<protocol::GroupMetadataValue> value;
};

/// Every string in a change came through the codec, so it fits.
Record encode_change(const OffsetChange& change);
Record encode_change(const GroupChange& change);

/// std::monostate for the records of other kinds of group.
using Change = std::variant<std::monostate, OffsetChange, GroupChange>;
Result<Change> decode_change(ByteView key, std::optional<ByteView> value);

} // namespace beck::coordinator
