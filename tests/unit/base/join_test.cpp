#include "base/join.h"

#include <doctest/doctest.h>

using namespace beck;

TEST_CASE("a join waits for its close, and for the parts that its parts start") {
  int runs = 0;
  const Join join([&] { ++runs; });
  Task inner;
  auto at_once = join.part();
  auto outer = join.part([&](int value) {
    CHECK(value == 7);
    inner = join.part();
  });
  at_once();
  join.close();
  outer(7);
  CHECK(runs == 0);
  inner();
  CHECK(runs == 1);
}

TEST_CASE("a join whose part is dropped never runs its task, and lets go of it") {
  const auto runs = std::make_shared<int>(0);
  {
    const Join join([runs] { ++*runs; });
    static_cast<void>(join.part());
    join.close();
  }
  CHECK(*runs == 0);
  CHECK(runs.use_count() == 1);
}
