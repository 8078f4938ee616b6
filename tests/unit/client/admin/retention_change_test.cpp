#include "client/admin/retention_change.h"

#include <doctest/doctest.h>

using namespace beck;
using client::RetentionReduction;

namespace {

RetentionReduction between(const Properties& before, const Properties& after) {
  return RetentionReduction::between(config::LogConfig::resolve({}, before),
                                     config::LogConfig::resolve({}, after));
}

} // namespace

TEST_CASE("a limit reduces retention only if it is lower, and the policy applies it") {
  CHECK(between({}, {{"retention.ms", "-1"}}).changes.empty());
  CHECK(between({{"retention.ms", "-1"}}, {}).retention_ms == 604'800'000);
  CHECK(between({}, {{"retention.bytes", "0"}}).retention_bytes == 0);
  CHECK(between({}, {{"delete.retention.ms", "0"}}).changes.empty());
  const Properties::value_type compact = {"cleanup.policy", "compact"};
  CHECK(between({compact}, {compact, {"retention.ms", "1"}}).changes.empty());
  CHECK(between({compact}, {compact, {"delete.retention.ms", "0"}}).compacts_more);
}

TEST_CASE("a policy reduces retention by what it gains") {
  const Properties compact = {{"cleanup.policy", "compact"}};
  const Properties both = {{"cleanup.policy", "compact,delete"}};
  CHECK(between(both, compact).changes.empty());
  CHECK(between(both, {}).changes.empty());
  CHECK(between({}, both).compacts_more);
  CHECK(between(compact, both).retention_ms == 604'800'000);
  CHECK(between(compact, {{"retention.ms", "-1"}}).changes.empty());
}
