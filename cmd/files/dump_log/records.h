#pragma once

#include "cmd/files/dump_log/dump.h"
#include "record/record_reader.h"

namespace beck::cmd::dump_log {

/// "CreateTime", "LogAppendTime" or "NoTimestampType".
std::string_view timestamp_type_of(const record::Batch& batch);

/// One line, as text or JSON. A part that cannot be decoded is left out, and is a fault.
/// `message` holds the record: its batch, or in the old formats its own message.
void print_record(Dump& dump, const record::Batch& batch, const record::Record& record,
                  const record::Batch& message);

/// A record of an internal topic. An absent part is empty.
struct InternalRecord {
  std::string key;
  std::string value;
  /// Otherwise one of the two says why it was not decoded.
  bool is_json = false;
};

InternalRecord decode_internal(Dump& dump, const record::Record& record);

} // namespace beck::cmd::dump_log
