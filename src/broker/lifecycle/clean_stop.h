#pragma once

#include "replica/cluster_view.h"
#include "storage/data_directories.h"

namespace beck::broker {

/// What a broker's directories held when it stopped cleanly. The controller goes on taking such a
/// broker's replicas for complete, which is wrong if files were removed or cut while it was down.
class CleanStop {
public:
  /// Before any log is opened. After an unclean stop it knows of nothing, and finds nothing.
  explicit CleanStop(const storage::DataDirectories& directories);

  /// Given the view in which the logs were loaded: fails, naming the first, if a replica that the
  /// controller could elect over another is missing, or shorter than it was.
  Status check(const replica::ClusterView& view, NodeId self) const;

private:
  const bool was_clean_;
  /// For each partition that has a folder.
  storage::OffsetCheckpoint ends_;
};

} // namespace beck::broker
