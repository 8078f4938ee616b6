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

TEST_CASE("only a dot at the start or the end of a name is a wildcard") {
  CHECK(parted("shard-.,.x,_my.topic,a-.b").names == std::set<std::string>{"_my.topic", "a-.b"});
}
