#include "storage/key_map.h"

#include <doctest/doctest.h>
#include <string>

using namespace beck;
using namespace beck::storage;

TEST_CASE("a key map keeps every key as it grows, and takes no new one past its memory") {
  constexpr int64_t most = 20'000;
  KeyMap map(1'000'000, most * 32);
  int64_t taken = 0;
  while (map.put(std::to_string(taken), Offset(taken))) {
    ++taken;
  }
  CHECK(taken == most);
  int64_t found = 0;
  for (int64_t key = 0; key < most; ++key) {
    found += map.find(std::to_string(key)) == Offset(key) ? 1 : 0;
  }
  CHECK(found == most);
  CHECK(!map.find(std::to_string(most)).is_set());
  CHECK(map.put("7", Offset(most)));
  CHECK(map.find("7") == Offset(most));
}
