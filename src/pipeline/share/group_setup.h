#pragma once

#include "pipeline/share/share_source.h"

namespace beck::pipeline {

struct ShareSetupOptions {
  /// Only the broker can hide aborted records from a share group, by a setting of the group. A new
  /// group that does not have that setting is given it. If that cannot be, the source gets an error
  /// for the first transactional record.
  bool wants_committed = true;
  /// For the partitions in which the group has no start offset.
  bool starts_at_beginning = false;
  /// Gives the source its remaining records. It implies `starts_at_beginning`, unless the group has
  /// a share.auto.offset.reset of its own.
  bool stops_at_end = false;
};

/// Before joining. If the group starts at the end, it says how many records that skips. A new group
/// that waits for a topic is set to read it from its start. Unless it is asked for a start or an
/// end, it fails only if the cluster cannot be reached.
Status set_up_share_group(ShareSource& source, const ShareSetupOptions& options);

/// Afterwards, if ShareSource::has_set_earliest and the topic never came, as with a mistyped name.
Status undo_earliest(const client::ShareSettings& settings);

} // namespace beck::pipeline
