#pragma once

#include "client/consumer/record_cursor.h"
#include "protocol/api/share_fetch.h"

namespace beck::client {

using AcquiredRange = protocol::ShareFetchResponse::AcquiredRecords;

/// Sorts the offsets in `ranges`, which ascend, into `on_record(delivery_count)` for each that
/// `cursor` has read into `record`, and `on_gap(first, last)` for those that hold none. The batches
/// may also have records that are locked to others. Nothing after damage counts as a gap.
template <class OnRecord, class OnGap>
Status walk_acquired(RecordCursor& cursor, record::Record& record,
                     std::span<const AcquiredRange> ranges, OnRecord on_record, OnGap on_gap) {
  bool has_record = cursor.next(record);
  for (const AcquiredRange& range : ranges) {
    Offset next = range.first_offset;
    for (; has_record && record.offset <= range.last_offset; has_record = cursor.next(record)) {
      if (record.offset > next) {
        on_gap(next, record.offset - 1);
      }
      if (record.offset >= next) {
        on_record(range.delivery_count);
        next = record.offset + 1;
      }
    }
    if (next <= range.last_offset) {
      BECK_TRY(cursor.status());
      on_gap(next, range.last_offset);
    }
  }
  return {};
}

} // namespace beck::client
