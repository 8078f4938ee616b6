#pragma once

#include "protocol/message_list.h"
#include "protocol/message_reader.h"
#include "protocol/message_writer.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define BECK_INSTANTIATE_CODEC(Message)                                                            \
  template Status decode_into(Message&, Version, ByteReader&);                                     \
  template Status encode_into(Outgoing&, const Message&, Version);
// NOLINTEND(bugprone-macro-parentheses)
