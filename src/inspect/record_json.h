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

/// A record of __consumer_offsets, __transaction_state or __share_group_state, as `topic` says.
/// With `keeps_member_bytes`, a classic member's subscription and assignment stay in base64.
Result<GroupRecordJson> coordinator_record_json(std::string_view topic, ByteView key,
                                                std::optional<ByteView> value,
                                                bool keeps_member_bytes = false);

} // namespace beck::inspect
