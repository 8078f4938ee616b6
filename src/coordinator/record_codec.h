#pragma once

#include "coordinator/state_machine.h"
#include "protocol/codec.h"

namespace beck::coordinator {

/// A key is its type and then its fields; a value, its version and then its fields. Every string
/// in them came through the codec, so it fits.
template <class Key, class Value>
Record encode_record(const Key& key, const std::optional<Value>& value,
                     protocol::Version version = 0) {
  Bytes type;
  append_big_endian(type, Key::schema.key);
  Record record{*protocol::encode(key, 0, std::move(type)), std::nullopt};
  if (value) {
    record.value = *protocol::encode_versioned(*value, version);
  }
  return record;
}

template <class Value> Result<std::optional<Value>> decode_value(std::optional<ByteView> bytes) {
  if (!bytes) {
    return std::nullopt;
  }
  BECK_ASSIGN(Value value, protocol::decode_versioned<Value>(*bytes));
  return value;
}

} // namespace beck::coordinator
