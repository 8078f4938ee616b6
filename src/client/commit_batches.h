#pragma once

#include "protocol/api/offset_commit.h"

namespace beck::client {

/// A coordinator writes a commit as one batch, with the group's and the topic's name in each
/// partition's record, and refuses one beyond max.message.bytes. This gives at least one request,
/// each far below that. The topics need their names, also where they have ids.
std::vector<protocol::OffsetCommitRequest> split_commit(protocol::OffsetCommitRequest request);

} // namespace beck::client
