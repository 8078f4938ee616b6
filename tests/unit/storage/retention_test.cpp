#include "support/logs.h"

using namespace beck;
using namespace beck::storage;

namespace {

/// Of three segments, each with 10 records in 100 bytes.
size_t expired(const Properties& overrides, int64_t now_ms, int64_t start = 0,
               int64_t high_watermark = 30) {
  const SegmentSummary segments[] = {{Offset(0), Offset(10), 100, 1000},
                                     {Offset(10), Offset(20), 100, 3000},
                                     {Offset(20), Offset(30), 100, 2000}};
  return count_expired(segments, *test::config_with(overrides), Offset(start),
                       Offset(high_watermark), now_ms);
}

} // namespace

TEST_CASE("retention by time takes segments in order, the active one too") {
  const Properties overrides{{"retention.ms", "500"}};
  CHECK(expired(overrides, 1500) == 0);
  CHECK(expired(overrides, 1501) == 1);
  CHECK(expired(overrides, 3500) == 1);
  CHECK(expired(overrides, 3501) == 3);
}

TEST_CASE("retention by size never leaves less than the limit") {
  CHECK(expired({{"retention.bytes", "201"}}, 0) == 0);
  CHECK(expired({{"retention.bytes", "200"}}, 0) == 1);
  CHECK(expired({{"retention.bytes", "0"}}, 0) == 3);
}

TEST_CASE("retention does not pass the high watermark") {
  CHECK(expired({{"retention.bytes", "0"}}, 0, 0, 29) == 2);
}

TEST_CASE("without the delete policy only what lies before the start goes") {
  const Properties overrides{{"cleanup.policy", "compact"}, {"retention.bytes", "0"}};
  CHECK(expired(overrides, INT32_MAX, 9) == 0);
  CHECK(expired(overrides, INT32_MAX, 10) == 1);
}
