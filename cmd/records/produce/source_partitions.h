#pragma once

#include "cmd/records/produce/produce_job.h"

// With --keep-partition, the destination needs as many partitions as the records come from.

namespace beck::cmd {

/// If standard input is a file, reads it through with `splitter` and goes back to where it was.
/// Otherwise it gives nothing. Bad items are left for the real reading to report.
client::PartitionCounts partitions_in_file(net::EventLoop& loop, const ProduceJob& job,
                                           Splitter& splitter);

/// Fails if a topic has fewer partitions than its source. It passes over those that `producer`
/// does not know yet.
Status check_partition_counts(const ProduceJob& job, const client::Producer& producer,
                              const client::PartitionCounts& sources);

} // namespace beck::cmd
