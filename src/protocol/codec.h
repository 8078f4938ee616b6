#pragma once

#include "base/byte_reader.h"
#include "base/outgoing.h"
#include "protocol/field.h"

// The one codec, for every message in message_list.h. Its templates are compiled in instances/.

namespace beck::protocol {

/// The most structs and strings that the arrays of one decoded message may hold in all. An element
/// of one byte on the wire can take a hundred in memory.
constexpr size_t max_array_elements = 2'000'000;

/// Reads one message from `in` into a default-constructed `message`, and leaves the rest.
template <class Message> Status decode_into(Message& message, Version version, ByteReader& in);

/// Appends the message. Fails only on a string longer than the 32,767 bytes that Kafka allows.
template <class Message> Status encode_into(Outgoing& out, const Message& message, Version version);

/// Bytes after the message are ignored, as Kafka ignores them.
template <class Message> Result<Message> decode(ByteView bytes, Version version) {
  ByteReader in(bytes);
  Message message;
  BECK_TRY(decode_into(message, version, in));
  return message;
}

/// `prefix`, then a message that holds no file range.
template <class Message>
Result<Bytes> encode(const Message& message, Version version, Bytes prefix = {}) {
  Outgoing out{std::move(prefix), {}};
  BECK_TRY(encode_into(out, message, version));
  BECK_INVARIANT(out.splices.empty());
  return std::move(out.bytes);
}

/// A two-byte version and then the message, as in group metadata and coordinators' records.
template <class Message> Result<Bytes> encode_versioned(const Message& message, Version version) {
  Bytes prefix;
  append_big_endian(prefix, version);
  return encode(message, version, std::move(prefix));
}

/// The reverse. These formats only grow at their end, so a newer version reads as the newest known.
template <class Message> Result<Message> decode_versioned(ByteView bytes) {
  ByteReader in(bytes);
  const auto version = in.read<Version>();
  if (in.failed() || version < Message::schema.oldest) {
    return failure(ErrorCode::invalid_request, "{} has no valid version", Message::schema.name);
  }
  return decode<Message>(in.rest(), std::min(version, Message::schema.newest));
}

} // namespace beck::protocol
