#include "base/siphash.h"

#include <doctest/doctest.h>

using namespace beck;

// The values are those of `openssl mac -macopt hexkey:000102...0f SIPHASH`, read as two
// little-endian words.
TEST_CASE("SipHash agrees with OpenSSL's") {
  const Hash128 key{0x0706050403020100, 0x0f0e0d0c0b0a0908};
  CHECK(siphash(key, "") == Hash128{0xe6a825ba047f81a3, 0x930255c71472f66d});
  CHECK(siphash(key, "user-7") == Hash128{0x93558f9609777853, 0x21b2422572ed9d96});
  CHECK(siphash(key, "eight by") == Hash128{0x8fbf166371022efa, 0x621d178e4860bb72});
  CHECK(siphash(key, "more than two words long") ==
        Hash128{0x310696fd7ff96c2d, 0x0da74761b63f4960});
}
