#include "base/crc32c.h"

#include "base/invariant.h"

#include <climits>
#include <isa-l/crc.h>

namespace beck {

uint32_t crc32c(ByteView bytes, uint32_t earlier) {
  BECK_INVARIANT(bytes.size() <= INT_MAX);
  // ISA-L only reads the bytes, and leaves both inversions to its caller.
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  return ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~earlier);
}

} // namespace beck
