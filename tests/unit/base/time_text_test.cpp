#include "base/time_text.h"

#include <doctest/doctest.h>
#include <ostream>

namespace beck {
namespace {

TEST_CASE("ISO durations are read as Java reads them") {
  CHECK(parse_iso_duration("P2DT3H4M5.678S") == 183'845'678);
  CHECK(parse_iso_duration("pt15m") == 900'000);
  CHECK(parse_iso_duration("P1D") == 86'400'000);
  CHECK(parse_iso_duration("-PT-1H30M") == 1'800'000);
  CHECK(parse_iso_duration("PT-0,5S") == -500);
  for (const std::string_view bad : {"", "P", "PT", "P1DT", "P1M", "P1W", "PT1S1M", "PT1.5H", "PT1",
                                     "15m", "PT9223372036854775807H"}) {
    CAPTURE(bad);
    CHECK_FALSE(parse_iso_duration(bad));
  }
}

TEST_CASE("a duration may be written with units") {
  CHECK(parse_duration("1w1d1h1m1.5s20ms") == 694'861'520);
  CHECK(parse_duration("PT1S") == 1000);
  for (const std::string_view bad : {"", "15", "-1h", "1m1h", "h", "1y"}) {
    CAPTURE(bad);
    CHECK_FALSE(parse_duration(bad));
  }
}

TEST_CASE("an ISO time is UTC unless it has a zone") {
  constexpr int64_t expected = 1'760'807'400'000;
  for (const std::string_view same :
       {"2025-10-18T17:10", "2025-10-18 17:10:00Z", "2025-10-18T19:10:00.000+02:00",
        "2025-10-18T11:40:00-0530", "2025-10-19T01:10+08"}) {
    CAPTURE(same);
    CHECK(parse_iso_time(same) == expected);
  }
  CHECK(parse_iso_time("1970-01-02") == 86'400'000);
  CHECK(parse_iso_time("1970-01-01T00:00:00.25") == 250);
  for (const std::string_view bad : {"", "2025-02-29", "2025-00-01", "2025-10-18T24:00",
                                     "2025-10-18T17", "2025-10-18T17:10x", "25-10-18"}) {
    CAPTURE(bad);
    CHECK_FALSE(parse_iso_time(bad));
  }
}

TEST_CASE("a time never turns into one of ListOffsets' negative queries") {
  CHECK(parse_time("1234", 5000) == 1234);
  CHECK(parse_time("2s", 5000) == 3000);
  CHECK(parse_time("1h", 5000) == 0);
  CHECK(parse_time("1969-12-31T23:59:59.999", 5000) == 0);
  CHECK_FALSE(parse_time("-1", 5000));
}

} // namespace
} // namespace beck
