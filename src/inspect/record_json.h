#pragma once

#include "base/bytes.h"
#include "base/result.h"

// The records of Kafka's internal topics as the JSON that kafka-dump-log.sh prints for them.

namespace beck::inspect {

/// A value of __cluster_metadata.
Result<std::string> metadata_record_json(ByteView value);

struct GroupRecordJson {
  int16_t type = 0;
  /// Empty for a type that Kafka 4.3 does not have.
  std::string key;
  /// Empty for a tombstone.
  std::string value;
};

/// A record of __consumer_offsets.
Result<GroupRecordJson> group_record_json(ByteView key, std::optional<ByteView> value);

/// A record of __share_group_state.
Result<GroupRecordJson> share_state_record_json(ByteView key, std::optional<ByteView> value);

/// A record of __transaction_state.
Result<GroupRecordJson> transaction_record_json(ByteView key, std::optional<ByteView> value);

} // namespace beck::inspect
