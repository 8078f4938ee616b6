#include "pipeline/copy/offset_map.h"

#include <doctest/doctest.h>
#include <random>

namespace beck::pipeline {
namespace {

TEST_CASE("an offset map translates as a table of every record would, after it is stored too") {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const auto gap = [&](uint32_t one_in) { return random() % one_in == 0 ? random() % 5 : 0; };
    std::map<Offset, Offset> table;
    OffsetMap::Chunks stored;
    OffsetMap live(true);
    int64_t source = seed % 2 == 0 ? 0 : int64_t{1} << 40;
    const Offset first(source);
    Offset destination(seed);
    for (int commit = 0; commit < 30; ++commit) {
      // One commit has more runs than fit a chunk.
      std::vector<int64_t> tags(commit == 7 && seed < 2 ? 30'000 : 1 + (random() % 50));
      for (int64_t& tag : tags) {
        tag = source += static_cast<int64_t>(gap(1 + seed));
        table[Offset(source++)] = destination + (&tag - tags.data());
      }
      live.add(tags, destination);
      destination = destination + std::ssize(tags) + static_cast<int64_t>(gap(2));
      for (auto& [key, chunk] : live.take_changes()) {
        stored[key] = chunk;
      }
    }
    OffsetMap loaded(true);
    for (const auto& [key, chunk] : stored) {
      loaded.load(key, chunk);
    }
    for (Offset asked = first; asked <= Offset(source); asked = asked + 1 + (table.size() / 2000)) {
      const auto next = table.lower_bound(asked);
      const Offset expected = next == table.end() ? Offset() : next->second;
      REQUIRE(live.translate(asked) == expected);
      REQUIRE(loaded.translate(asked) == expected);
    }
    const Offset middle = std::next(table.begin(), std::ssize(table) * 3 / 4)->first;
    CHECK((stored.size() < 8 || !loaded.drop_before(middle).empty()));
    CHECK(loaded.translate(middle) == table.at(middle));
  }
}

TEST_CASE("records without gaps take one small chunk, however many there are") {
  OffsetMap map;
  for (int64_t offset = 0; offset < 10'000; offset += 2) {
    map.add(std::array{offset, offset + 1}, Offset(offset + 7));
  }
  const OffsetMap::Chunks chunks = map.take_changes();
  REQUIRE(chunks.size() == 1);
  CHECK(chunks.begin()->second.size() <= 5);
  CHECK(map.take_changes().empty());
}

} // namespace
} // namespace beck::pipeline
