#include "inspect/control_contents.h"

#include "protocol/codec.h"
#include "protocol/json_printer.h"
#include "protocol/records/control_records.h"

#include <algorithm>

namespace beck::inspect {
namespace {

using record::ControlType;

/// These messages start with their own version.
template <class Message> Result<ControlContents> as_json(ControlType type, ByteView value) {
  const auto version = std::clamp(ByteReader(value).read<protocol::Version>(),
                                  Message::schema.oldest, Message::schema.newest);
  BECK_ASSIGN(const Message message, protocol::decode<Message>(value, version));
  ControlContents contents{.type = type};
  JsonWriter json(contents.json);
  protocol::JsonPrinter(json, version).print_struct(message);
  return contents;
}

} // namespace

Result<ControlContents> ControlContents::decode(const record::Record& record) {
  const std::optional<ControlType> type = record::control_type_of(record);
  if (!type) {
    return failure("the control record at offset {} has no type in its key", record.offset);
  }
  const ByteView value = record.value.value_or("");
  switch (*type) {
  case ControlType::abort:
  case ControlType::commit: {
    BECK_ASSIGN(const auto marker, protocol::decode_versioned<protocol::EndTxnMarker>(value));
    return ControlContents{.type = *type, .coordinator_epoch = marker.coordinator_epoch};
  }
  case ControlType::leader_change:
    return as_json<protocol::LeaderChangeMessage>(*type, value);
  case ControlType::snapshot_header:
    return as_json<protocol::SnapshotHeaderRecord>(*type, value);
  case ControlType::snapshot_footer:
    return as_json<protocol::SnapshotFooterRecord>(*type, value);
  case ControlType::kraft_version:
    return as_json<protocol::KRaftVersionRecord>(*type, value);
  case ControlType::kraft_voters:
    return as_json<protocol::VotersRecord>(*type, value);
  }
  return ControlContents{.type = *type};
}

} // namespace beck::inspect
