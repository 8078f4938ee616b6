#pragma once

#include "cmd/dump_log/dump.h"
#include "record/record_reader.h"

namespace beck::cmd::dump_log {

/// "CreateTime", "LogAppendTime" or "NoTimestampType".
std::string_view timestamp_type_of(const record::Batch& batch);

/// One line, as text or JSON. A part that cannot be decoded is left out, and is a fault.
void print_record(Dump& dump, const record::Batch& batch, const record::Record& record);

} // namespace beck::cmd::dump_log
