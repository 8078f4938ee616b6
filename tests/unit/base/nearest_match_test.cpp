#include "base/nearest_match.h"

#include <doctest/doctest.h>

namespace beck {
namespace {

constexpr std::string_view names[] = {"consume", "consumer-groups", "configs", "list"};

TEST_CASE("the nearest match forgives a slip or an unfinished word") {
  CHECK(nearest_match("lsit", names) == "list");
  CHECK(nearest_match("consumer", names) == "consume");
  CHECK(nearest_match("consumer-g", names) == "consumer-groups");
}

TEST_CASE("an unrelated word has no nearest match") {
  CHECK_FALSE(nearest_match("serve", names));
  CHECK_FALSE(nearest_match("", names));
}

} // namespace
} // namespace beck
