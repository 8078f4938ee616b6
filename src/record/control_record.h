#pragma once

#include "record/record_reader.h"

namespace beck::record {

/// What a record in a control batch is. Its key is a two-byte version and then this number; its
/// value is one of protocol/records/control_records.h.
enum class ControlType : int16_t {
  abort = 0,
  commit = 1,
  leader_change = 2,
  snapshot_header = 3,
  snapshot_footer = 4,
  kraft_version = 5,
  kraft_voters = 6,
};

inline Bytes control_key(ControlType type) {
  Bytes key;
  append_big_endian(key, int16_t{0});
  append_big_endian(key, static_cast<int16_t>(type));
  return key;
}

/// Nothing if the key is too short. A newer Kafka may write a type that is not listed.
inline std::optional<ControlType> control_type_of(const Record& record) {
  if (!record.key || record.key->size() < 2 * sizeof(int16_t)) {
    return std::nullopt;
  }
  return static_cast<ControlType>(load_big_endian<int16_t>(record.key->data() + sizeof(int16_t)));
}

/// Of a control batch's first record. Nothing if compaction has emptied it.
inline std::optional<ControlType> control_type_of(const Batch& batch) {
  Buffer scratch;
  auto reader = RecordReader::open(batch, scratch);
  Record first;
  return reader && reader->next(first) ? control_type_of(first) : std::nullopt;
}

} // namespace beck::record
