#include "client/admin/offsets_csv.h"

#include <doctest/doctest.h>

namespace beck::client {
namespace {

using namespace std::string_view_literals;

TEST_CASE("offsets survive a CSV file whatever their group is called") {
  const OffsetsByGroup offsets = {{"a \"b\", c", {{{"orders", 0}, Offset(4)}}},
                                  {"plain", {{{"orders", 1}, Offset(INT64_MAX)}}}};
  const std::string text = format_offsets_csv(offsets, true);
  CHECK(text == "\"a \"\"b\"\", c\",orders,0,4\nplain,orders,1,9223372036854775807\n");
  CHECK(*parse_offsets_csv(text, std::nullopt) == offsets);
}

TEST_CASE("a group's name may span lines of a CSV file") {
  const OffsetsByGroup offsets = {{" a;\nb", {{{"orders", 0}, Offset(4)}}}};
  CHECK(*parse_offsets_csv(format_offsets_csv(offsets, true), std::nullopt) == offsets);
}

TEST_CASE("an offsets file reads the same as a spreadsheet saves it") {
  const OffsetsByGroup expected = {{"g", {{{"t", 0}, Offset(4)}}}};
  CHECK(*parse_offsets_csv("\357\273\277\"t\", 0, 4\r\n\r\n", "g") == expected);
  CHECK(*parse_offsets_csv("\377\376t\0,\0000\0,\0004\0"sv, "g") == expected);
}

TEST_CASE("a bad line of an offsets file is named") {
  const auto refusal = [](std::string_view text) {
    return parse_offsets_csv(text, std::nullopt).error().message;
  };
  CHECK(refusal("g,t,0,1\nt,0,1").starts_with("line 2: 't,0,1' is not GROUP,TOPIC"));
  CHECK(refusal("g,t,0,1\ngroup,topic,partition,offset")
            .starts_with("line 2: 'partition' and 'offset'"));
  CHECK(refusal("g,t,0,-1").starts_with("line 1: '0' and '-1'"));
  CHECK(refusal("\"g,t,0,1") == "line 1: a quotation mark is not closed");
}

TEST_CASE("a spreadsheet's separators, heading and empty cells change nothing") {
  const OffsetsByGroup expected = {{"a,b", {{{"t", 0}, Offset(1)}}}};
  for (const char* saved : {"a,b;t;0;1", "a,b\tt\t0\t1\r\n", "\"a,b\",t,0,1,,\n,,,,,\n",
                            "GROUP;TOPIC;PARTITION;OFFSET\na,b;t;0;1", "sep=|\na,b|t|0|1"}) {
    CHECK(*parse_offsets_csv(saved, std::nullopt) == expected);
  }
}

} // namespace
} // namespace beck::client
