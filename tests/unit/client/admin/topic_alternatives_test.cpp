#include "client/admin/topic_alternatives.h"

#include <doctest/doctest.h>

using namespace beck;
using client::TopicAlternatives;

namespace {

TopicAlternatives parted(std::string_view text) {
  return TopicAlternatives::of(text,
                               [](const std::string& name) { return client::reads_as_name(name); });
}

} // namespace

TEST_CASE("the plain names in a list of patterns are set apart") {
  const TopicAlternatives found = parted(" 'a.b, t-[0-9]|c.d,x.*' ");
  CHECK(found.names == std::set<std::string>{"a.b", "c.d"});
  CHECK(found.pattern == "t-[0-9]|x.*");
}

TEST_CASE("a separator inside brackets or after a backslash parts nothing") {
  for (const char* text : {"(a|b|c)", "[a|b,c]", "a{1,2,3}", "a\\|b", "[(]x[\\]|a|]"}) {
    CHECK(parted(text).names.empty());
    CHECK(parted(text).pattern == text);
  }
}

TEST_CASE("a dot that parts no two words is a wildcard") {
  CHECK(parted("shard-.,v1..2,a.b-1.c").names == std::set<std::string>{"a.b-1.c"});
}
