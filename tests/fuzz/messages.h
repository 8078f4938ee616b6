#pragma once

#include "parser.h"
#include "protocol/field.h"

namespace beck::fuzz {

/// One message of protocol/message_list.h, without its type.
struct MessageKind {
  const protocol::Schema* schema;
  /// The message with a value in every field and an element in every array.
  Bytes (*sample)(protocol::Version version);
  /// Decodes it and encodes it again.
  Result<Bytes> (*recode)(ByteView bytes, protocol::Version version);

  std::vector<protocol::Version> versions() const;
  /// One of those, for any byte.
  protocol::Version version_for(uint8_t byte) const;
  /// Whether `bytes` decode. If so, their encoding must decode to the same.
  bool round_trips(ByteView bytes, protocol::Version version) const;
  /// Takes a byte for the version, and then the message.
  Parser parser() const;
};

/// Those whose names end so.
std::vector<MessageKind> messages_ending(std::string_view suffix);
MessageKind message_named(std::string_view name);

} // namespace beck::fuzz
