#include "base/java_pattern.h"

#include <doctest/doctest.h>

namespace beck {
namespace {

TEST_CASE("a pattern that RE2 reads otherwise than Java is refused") {
  for (const char* pattern : {"[a-z&&[^x]]", "[a&&b]", "[[:alpha:]]", "[^[:^digit:]]", "[a[bc]]",
                              "[]&&a]", "[^]&&a]", R"([\]&&a])", R"(\Qa\E[a&&b])", R"([\v])",
                              R"((a)\11)", R"(\0101)", "(?iU:a*)", "a{,3}", "a*+", "a{2}+"}) {
    CHECK_FALSE_MESSAGE(compile_java_pattern(pattern), pattern);
  }
}

TEST_CASE("the same characters are taken where both read them alike") {
  for (const char* pattern :
       {"a&&b", "[a&]&", R"([\[a\]])", R"(\[a&&b])", R"(\Q[[:a:]]{)", R"(\\v)", R"(\011)",
        R"([\p{L}{(?U]\x{41}{2,3})", "[]a]&&", "(?i)U", "é[é]"}) {
    CHECK_MESSAGE(compile_java_pattern(pattern), pattern);
  }
}

} // namespace
} // namespace beck
