#pragma once

#include "client/admin/log_offsets.h"
#include "cmd/cli/destruction.h"

namespace beck::cmd {

struct RecordLosses {
  /// Only the partitions that have records to lose, or may have.
  std::map<TopicPartition, Loss> losses;
  /// What a broker is going to refuse.
  client::PartitionFailures refusals;
  /// Where the partitions ended when they were counted.
  client::Offsets ends;

  /// Keeps a deletion to the records that were counted, however the logs have grown since.
  client::Offsets narrow(client::Offsets before) const;
};

/// What deleting the records before these offsets comes to. An unset offset is the end.
RecordLosses find_record_losses(client::Admin& admin, const client::Offsets& before);

} // namespace beck::cmd
