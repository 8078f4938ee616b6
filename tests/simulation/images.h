#pragma once

#include "metadata/cluster_image.h"
#include "quorum/batches.h"

namespace beck::simulation {

/// Equal for those that say the same. It reads the fields, and so shares no mistake with the code
/// that writes snapshots.
uint64_t digest_of(const metadata::ClusterImage& image);
uint64_t digest_of(const quorum::VoterConfiguration& membership);

/// What must hold of every partition in every committed image.
Status check_partitions(const metadata::ClusterImage& image);

} // namespace beck::simulation
