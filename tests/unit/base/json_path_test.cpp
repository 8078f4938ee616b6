#include "base/json_path.h"

#include <doctest/doctest.h>

namespace beck {
namespace {

/// The JSON at the path, "nothing", or the error.
std::string at_path(std::string_view path_text) {
  JsonDocument document;
  const auto root = document.parse(R"({"a":{"b":[1,{"c":2}]},"odd \"key":3,"é-$@_9":4})");
  REQUIRE(root);
  const auto path = JsonPath::parse(path_text);
  if (!path) {
    return path.error().message;
  }
  const JsonValue* found = path->find(**root);
  std::string json = found == nullptr ? "nothing" : "";
  if (found != nullptr) {
    append_json(json, *found);
  }
  return json;
}

TEST_CASE("a JSON path finds members and items in each of jq's spellings") {
  CHECK(at_path(".").starts_with(R"({"a":)"));
  for (const char* path : {".a.b[1].c", "a.b[1].c", R"(."a"["b"].[1]."c")", " .a.b[1].c "}) {
    CHECK(at_path(path) == "2");
  }
  CHECK(at_path(R"(."odd \"key")") == "3");
  CHECK(at_path(R"(.["odd \"key"])") == "3");
  CHECK(at_path("é-$@_9") == "4");
  for (const char* path : {".x", ".a.b[2]", ".a[0]", ".a.b.c", ".a.b[0].c", ".x.y"}) {
    CHECK(at_path(path) == "nothing");
  }
}

TEST_CASE("a malformed JSON path is an error that quotes it") {
  for (const char* path : {"", "..", ".a.", ".a..b", ".a[", ".a[]", ".a[-1]", ".a[1", R"(."a)",
                           R"(."\q")", ".a b", ".a[99999999999999999999]"}) {
    CHECK(at_path(path).starts_with(fmt::format("'{}' is not a path: ", path)));
  }
}

TEST_CASE("taking a JSON path leaves what follows it") {
  for (const auto& [whole, left] :
       {std::pair{".a[0]==1", "==1"}, {". > 1", " > 1"}, {"a~b", "~b"}}) {
    std::string_view text = whole;
    CHECK(JsonPath::take(text));
    CHECK(std::string(text) == left);
  }
}

} // namespace
} // namespace beck
