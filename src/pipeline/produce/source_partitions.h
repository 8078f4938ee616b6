#pragma once

#include "pipeline/produce/produce_job.h"

// With --keep-partition, the destination needs as many partitions as the records come from.

namespace beck::pipeline {

/// If standard input is a file, reads it through with `splitter` and goes back to where it was.
/// Otherwise it gives nothing. Bad items are left for the real reading to report.
client::PartitionCounts partitions_in_file(net::EventLoop& loop, const ProduceOptions& options,
                                           Splitter& splitter);

/// Fails if a topic has fewer partitions than its source. It passes over those that `producer`
/// does not know yet.
Status check_partition_counts(const ProduceOptions& options, const client::Producer& producer,
                              const client::PartitionCounts& sources);

} // namespace beck::pipeline
