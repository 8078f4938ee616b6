#include "config/properties.h"

#include <doctest/doctest.h>

namespace beck {
namespace {

using namespace std::string_view_literals;

Properties parsed(std::string_view text) {
  const auto properties = parse_properties(text);
  REQUIRE(properties);
  return *properties;
}

std::string refusal(std::string_view text) {
  const auto properties = parse_properties(text);
  REQUIRE_FALSE(properties);
  return properties.error().message;
}

TEST_CASE("a property's key ends at an equals sign, a colon or a space") {
  CHECK(parsed("a=1\n  b : 2 \nc 3\nd\ne = =5\nf\\ g\\=h=6") ==
        Properties{{"a", "1"}, {"b", "2 "}, {"c", "3"}, {"d", ""}, {"e", "=5"}, {"f g=h", "6"}});
}

TEST_CASE("comments in properties are whole lines and never continue") {
  CHECK(parsed("# a=1 \\\nb=2 # no comment\n  ! c=3\n\n") == Properties{{"b", "2 # no comment"}});
}

TEST_CASE("an odd number of backslashes continues a property") {
  CHECK(parsed("a=1,\\\r\n    2\r\nb=c:\\\\\r\nc=3\\") ==
        Properties{{"a", "1,2"}, {"b", "c:\\"}, {"c", "3"}});
}

TEST_CASE("escapes in properties are Java's") {
  CHECK(parsed(R"(a=\t\n\q\u00e9\ud83d\ude00)") == Properties{{"a", "\t\nqé😀"}});
  CHECK(refusal("a=1\nlog.dirs=c:\\users").starts_with("line 2: '\\users' is not"));
  CHECK(refusal("a=\\u12").starts_with("line 1: '\\u12' is not"));
  CHECK(refusal("a=\\ud83d").ends_with("half of a UTF-16 surrogate pair"));
}

TEST_CASE("the last value of a repeated property wins") {
  CHECK(parsed("a=1\ra=2") == Properties{{"a", "2"}});
}

TEST_CASE("properties read the same in every encoding that editors save") {
  const Properties expected = {{"a", "é"}};
  CHECK(parsed("a=é\n") == expected);
  CHECK(parsed("\357\273\277a=é\r\n") == expected);
  CHECK(parsed("a=\351") == expected);
  CHECK(parsed("\377\376a\0=\0\351\0\r\0\n\0"sv) == expected);
  CHECK(parsed("\376\377\0a\0=\0\351"sv) == expected);
}

TEST_CASE("properties in an encoding that cannot be told are refused with the cause") {
  CHECK(refusal("a\0=\0b\0"sv).find("UTF-16 without a byte-order mark") != std::string::npos);
  CHECK(refusal("\377\376\0\0a\0\0\0"sv).find("UTF-32") != std::string::npos);
  CHECK(refusal("\377\376a\0="sv).find("middle of a character") != std::string::npos);
}

TEST_CASE("a property on the command line splits at its first equals sign") {
  CHECK(*parse_property(" a =b= ") == std::pair<std::string, std::string>("a", "b= "));
  CHECK_FALSE(parse_property("a"));
  CHECK_FALSE(parse_property("=b"));
}

} // namespace
} // namespace beck
