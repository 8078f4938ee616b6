#pragma once

#include "base/bytes.h"

namespace beck {

/// The Castagnoli CRC that protects record batches and producer snapshots.
uint32_t crc32c(ByteView bytes);

} // namespace beck
