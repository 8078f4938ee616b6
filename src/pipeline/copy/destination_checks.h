#pragma once

#include "client/admin/log_offsets.h"
#include "pipeline/copy/topic_copy.h"
#include "pipeline/copy/topic_limits.h"

// Whether a destination will take a copy's records and keep them, found out before any is written.

namespace beck::pipeline {

struct LimitCheck {
  const TopicCopy* copy = nullptr;
  TopicLimits source;
  TopicLimits destination;
  /// Whether the destination topic is yet to be created, which decides the remedy.
  bool is_new = false;
};

/// Looks at the records that are to be copied, from each partition's position up to `ends`, where a
/// destination is stricter than its source. For retention by time the first record is enough, and
/// for the other limits it reads them all.
Status check_limits(client::Admin& source, client::BatchReader& reader,
                    const std::vector<LimitCheck>& checks, const client::Offsets& ends,
                    std::optional<int64_t> until_ms);

/// The partitions that hold a committed record at or after the offset that `from` has for them.
Result<client::Partitions> find_other_records(client::Admin& admin, const client::Offsets& from);

} // namespace beck::pipeline
