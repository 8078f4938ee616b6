#pragma once

#include "client/admin/retention_change.h"

namespace beck::client {

/// How many of the topic's present records the new limits no longer keep. Brokers delete whole
/// segments, so fewer may go at first. For retention.bytes, records are taken to be of equal size;
/// for compaction, only reading every key could tell, so all records count.
OffsetCount estimate_removal(Admin& admin, const TopicDescription& topic,
                             const RetentionReduction& reduction);

} // namespace beck::client
