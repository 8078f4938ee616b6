#include "client/admin/partition_filter.h"

#include <doctest/doctest.h>

namespace beck::client {
namespace {

TEST_CASE("a pattern matches whole names, and a literal name only itself") {
  const TopicFilter pattern = *TopicFilter::pattern(" 'a.c, x' ");
  CHECK(pattern.matches("abc"));
  CHECK(pattern.matches("x"));
  CHECK_FALSE(pattern.matches("abcd"));
  CHECK_FALSE(TopicFilter::exactly("a.c").matches("abc"));
  CHECK_FALSE(TopicFilter::pattern("")->matches("abc"));
}

TEST_CASE("a range of partitions includes its start and not its end") {
  const std::vector<PartitionRange> ranges = *parse_partition_ranges("t:2-4,:7,");
  REQUIRE(ranges.size() == 2);
  CHECK_FALSE(ranges[0].contains({"t", 1}));
  CHECK(ranges[0].contains({"t", 2}));
  CHECK_FALSE(ranges[0].contains({"t", 4}));
  CHECK_FALSE(ranges[0].contains({"u", 2}));
  CHECK(ranges[1].contains({"u", 7}));
  CHECK_FALSE(ranges[1].contains({"u", 8}));
}

TEST_CASE("malformed ranges and lists of partitions are refused") {
  for (const char* bad : {"t:1:2", "t:1-2-3", "t:x", "(:1"}) {
    CHECK_FALSE(parse_partition_ranges(bad));
  }
  CHECK_FALSE(parse_partition_list("1,,2"));
  CHECK_FALSE(parse_partition_list("-1"));
}

} // namespace
} // namespace beck::client
