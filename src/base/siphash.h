#pragma once

#include "base/bytes.h"

#include <array>

namespace beck {

using Hash128 = std::array<uint64_t, 2>;

/// SipHash-2-4 with its 128-bit result. Whoever does not know the key cannot make two inputs
/// collide.
Hash128 siphash(const Hash128& key, ByteView input);

} // namespace beck
