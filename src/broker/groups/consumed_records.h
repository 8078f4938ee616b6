#pragma once

#include "base/callback.h"
#include "protocol/api/offset_commit.h"

namespace beck::replica {
struct ClusterView;
}

namespace beck::broker {

/// Runs `commit`, on any thread, once this broker has synced the records before those offsets.
///
/// Records with acks=1 are read before they are synced. If a power cut took them and left the
/// commit, the group would pass over the new records that get their offsets.
void after_syncing_consumed(const replica::ClusterView& view,
                            const protocol::OffsetCommitRequest& offsets, Task commit);

} // namespace beck::broker
