#pragma once

#include "client/admin/retention_change.h"

namespace beck::client {

/// Sets the `records` of each of the `losses`, whose topics are among `topics`, to how many of the
/// present records the new limits no longer keep. Brokers delete whole segments, so fewer may go at
/// first. For retention.bytes, records are taken to be of equal size; for compaction, only reading
/// every key could tell, so all records count.
void estimate_removal(Admin& admin, const Topics& topics, RetentionLosses& losses);

} // namespace beck::client
