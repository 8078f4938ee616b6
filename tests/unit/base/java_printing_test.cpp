#include "base/java_printing.h"

#include <doctest/doctest.h>

namespace beck {
namespace {

TEST_CASE("doubles print as in Java, with an exponent outside 0.001 to ten million") {
  CHECK(java_real(0.0) == "0.0");
  CHECK(java_real(-1024.0) == "-1024.0");
  CHECK(java_real(0.001) == "0.001");
  CHECK(java_real(0.00025) == "2.5E-4");
  CHECK(java_real(9'999'999.5) == "9999999.5");
  CHECK(java_real(1e7) == "1.0E7");
  CHECK(java_real(104'857'600.0) == "1.048576E8");
}

TEST_CASE("a HashMap is ordered by bucket, and within a bucket by arrival") {
  // Their hash codes are 113, 98, 97 and 112.
  constexpr std::string_view keys[] = {"q", "b", "a", "p"};
  CHECK(java_hash_map_order(keys) == std::vector<size_t>{3, 0, 2, 1});
  CHECK(java_hash_map_order(keys, 32) == std::vector<size_t>{2, 1, 3, 0});
}

} // namespace
} // namespace beck
