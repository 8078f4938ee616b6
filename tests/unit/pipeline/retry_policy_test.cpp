#include "pipeline/workers/retry_policy.h"

#include <doctest/doctest.h>
#include <map>

namespace beck::pipeline {
namespace {

using Action = RetryPolicy::Action;

Action fail_once(const RetryPolicy& policy, WorkItem& item, int64_t now_ms = 1'000) {
  return policy.on_failure(item, "billing", "exit status 3", now_ms);
}

TEST_CASE("without retries or a dead-letter topic, the first failure stops the job") {
  WorkItem item;
  CHECK(fail_once({}, item) == Action::stop);
  CHECK(item.failed_tries == 1);
  CHECK(item.group == "billing");
  CHECK(item.failure == "exit status 3");
}

TEST_CASE("a record waits in place for each retry, counted from its failure") {
  const RetryPolicy policy{.retries = 2, .delay_ms = 50};
  WorkItem item;
  CHECK(fail_once(policy, item, 1'000) == Action::retry_in_place);
  CHECK(item.retry_at_ms == 1'050);
  CHECK(fail_once(policy, item, 2'000) == Action::retry_in_place);
  CHECK(item.retry_at_ms == 2'050);
  CHECK(fail_once(policy, item) == Action::stop);
}

TEST_CASE("a record goes to the retry topic, and after its last try to the dead-letter topic") {
  const RetryPolicy policy{.retries = 1, .retry_topic = "again", .dead_letter_topic = "dead"};
  WorkItem item;
  CHECK(fail_once(policy, item) == Action::send_to_retry_topic);
  CHECK(fail_once(policy, item) == Action::send_to_dead_letter_topic);
  CHECK(item.retry_at_ms == 0);
}

TEST_CASE("a retry topic does not take a record that has had its last try") {
  WorkItem item{.failed_tries = 7};
  CHECK(fail_once({.retries = 3, .retry_topic = "again"}, item) == Action::stop);
}

TEST_CASE("the greatest number of retries does not overflow") {
  WorkItem item{.failed_tries = INT32_MAX - 1};
  const RetryPolicy policy{.retries = INT32_MAX};
  CHECK(fail_once(policy, item) == Action::retry_in_place);
  CHECK(fail_once(policy, item) == Action::stop);
}

TEST_CASE("a share group rejects a record after its last try, and bad data at once") {
  RetryPolicy policy{.retries = 1, .is_for_share_group = true};
  WorkItem item;
  CHECK(fail_once(policy, item) == Action::retry_in_place);
  CHECK(fail_once(policy, item) == Action::reject);
  const auto fail_as_bad_data = [&] {
    WorkItem bad;
    return policy.on_failure(bad, "billing", "exit status 65", 0, true);
  };
  CHECK(fail_as_bad_data() == Action::reject);
  policy.dead_letter_topic = "dead";
  CHECK(fail_as_bad_data() == Action::send_to_dead_letter_topic);
  policy.is_for_share_group = false;
  CHECK(fail_as_bad_data() == Action::retry_in_place);
}

TEST_CASE("a record whose retries are left to the broker is released every time") {
  WorkItem item{.failed_tries = 9};
  CHECK(fail_once({.is_for_share_group = true, .leaves_retries_to_broker = true}, item) ==
        Action::release);
}

TEST_CASE("a forwarded record has its own headers, and then only its latest history") {
  WorkItem item{.origin = {"orders", 2}, .headers = {{"beck.tries", "9"}, {"trace", "abc"}}};
  fail_once({.retries = 1, .delay_ms = 5}, item);
  const WorkItem::Headers headers = item.headers_with_history();
  CHECK(headers.front().first == "trace");
  const std::multimap<std::string, std::optional<Bytes>> by_name(headers.begin(), headers.end());
  REQUIRE(by_name.count("beck.tries") == 1);
  CHECK(by_name.find("beck.tries")->second == "1");
  CHECK(by_name.find("beck.retry.at")->second == "1005");
  CHECK(by_name.find("beck.origin.topic")->second == "orders");
}

} // namespace
} // namespace beck::pipeline
