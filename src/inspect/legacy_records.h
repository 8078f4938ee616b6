#pragma once

#include "base/callback.h"
#include "record/record_reader.h"

namespace beck::inspect {

/// A record of magic 0 or 1, and the message that holds it, which has a CRC of its own.
using LegacyVisitor = Callback<void(const record::Record& record, const record::Batch& message)>;

/// Shows a legacy batch's one record or, if it is compressed, those that it wraps. Returns the size
/// of the messages when uncompressed.
Result<int64_t> visit_legacy_records(const record::Batch& batch, Buffer& scratch,
                                     const LegacyVisitor& visit);

} // namespace beck::inspect
