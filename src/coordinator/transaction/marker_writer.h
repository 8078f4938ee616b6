#pragma once

#include "base/callback.h"
#include "record/transaction_marker.h"
#include "replica/cluster_view.h"

namespace beck::coordinator {

class GroupCoordinator;

/// Writes transactions' markers to the partitions that this broker leads, for whichever
/// coordinator asks. Any thread may call it.
class MarkerWriter {
public:
  /// `groups` outlives it, and writes those in __consumer_offsets.
  explicit MarkerWriter(GroupCoordinator& groups) : groups_(groups) {}

  /// `done` runs on any thread, once the marker is committed or cannot be.
  void write(const replica::ClusterView& view, const TopicPartition& name,
             const record::TransactionMarker& marker, Callback<void(Status)> done) const;

private:
  GroupCoordinator& groups_;
};

} // namespace beck::coordinator
