#pragma once

#include "base/bytes.h"

namespace beck {

/// The Castagnoli CRC that protects record batches and producer snapshots. `earlier` is that of
/// the bytes before these.
uint32_t crc32c(ByteView bytes, uint32_t earlier = 0);

} // namespace beck
