#pragma once

#include "pipeline/share/share_source.h"

namespace beck::pipeline {

/// Before joining: says how many records the group skips where it is new. It fails only if the
/// cluster cannot be reached. A new group that waits for a topic is set to read it from its start.
///
/// Only the broker can hide aborted records from a share group, by a setting of the group. With
/// `wants_committed` a new group that does not have that setting is given it. If that cannot be,
/// `source` gets an error for the first transactional record.
Status set_up_share_group(ShareSource& source, bool wants_committed);

/// Afterwards, if ShareSource::has_set_earliest and the topic never came, as with a mistyped name.
Status undo_earliest(const client::ShareSettings& settings);

} // namespace beck::pipeline
