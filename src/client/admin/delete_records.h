#pragma once

#include "client/admin/log_offsets.h"

namespace beck::client {

/// Has each leader delete the records before an offset, or all of them for an unset one. The
/// offsets in the answer are where the partitions now start.
ListedOffsets delete_records(Admin& admin, const Offsets& before);

} // namespace beck::client
