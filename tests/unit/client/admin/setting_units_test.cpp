#include "client/admin/setting_units.h"

#include <doctest/doctest.h>

using namespace beck;

namespace {

std::string expanded(const std::string& name, const std::string& value) {
  Properties settings = {{name, value}};
  client::expand_units(settings);
  return settings[name];
}

} // namespace

TEST_CASE("a setting's name tells whether it takes a time or a size") {
  CHECK(expanded("retention.ms", "1h30m") == "5400000");
  CHECK(expanded("retention.ms", "1m") == "60000");
  CHECK(expanded("retention.bytes", "1m") == "1048576");
  CHECK(expanded("retention.bytes", "1.5 GiB") == "1610612736");
  CHECK(expanded("producer_byte_rate", "2MB") == "2000000");
  CHECK(expanded("compression.type", "1m") == "1m");
}

TEST_CASE("a value with no clear meaning is left for the broker to refuse") {
  for (const char* value : {"-1", "100", "6M", "P1M", "-1d", "1y", "1GiB", ""}) {
    CHECK(expanded("retention.ms", value) == value);
  }
  for (const char* value : {"-1", "100", "7d", "-1G", "1bb", "G", "99999999T"}) {
    CHECK(expanded("retention.bytes", value) == value);
  }
}
