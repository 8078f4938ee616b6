#pragma once

#include "client/metadata_tracker.h"
#include "client/producer/producer_settings.h"

namespace beck::client {

/// The hash by which Java's producer places keys.
int32_t murmur2(ByteView key);

/// Chooses partitions for one topic's records. A key goes where Java's producer puts it. Records
/// without one stay on a partition for a while, so that they share batches (KIP-794).
class Partitioner {
public:
  /// `settings` outlives it. `first_turn` is random, so that short-lived producers spread out.
  Partitioner(const ProducerSettings& settings, uint32_t first_turn)
      : settings_(settings), turn_(first_turn) {}

  /// `partitions` is not empty.
  int32_t choose(std::optional<ByteView> key, size_t record_bytes,
                 std::span<const PartitionLeader> partitions);

private:
  const ProducerSettings& settings_;
  uint32_t turn_;
  int64_t bytes_this_turn_ = 0;
};

} // namespace beck::client
