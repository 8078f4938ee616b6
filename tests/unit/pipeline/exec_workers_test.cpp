#include "pipeline/workers/exec_workers.h"
#include "support/turning.h"

#include <map>

namespace beck::pipeline {
namespace {

using Kind = CommandOutcome::Kind;

WorkItem item_with(std::string value) {
  return {.origin = {"orders", 2}, .offset = Offset(5), .key = "k", .value = std::move(value)};
}

CommandOutcome run_with(const CommandOptions& command, const WorkItem& item = item_with("v")) {
  net::EventLoop loop;
  ExecWorkers pool(loop, {.command = command}, [] {});
  std::optional<CommandOutcome> outcome;
  REQUIRE(pool.start(item, [&](const CommandOutcome& ended) { outcome = ended; }));
  CHECK(!outcome);
  CHECK(pool.idle_count() == 0);
  test::turn_until(loop, [&] { return outcome.has_value(); });
  CHECK(pool.idle_count() == 1);
  return *outcome;
}

CommandOutcome run_once(const std::string& command, const WorkItem& item = item_with("v")) {
  return run_with({.text = command}, item);
}

TEST_CASE("a command gets the value on standard input and the rest in its environment") {
  CHECK(run_once(R"sh(test "$(cat) $BECK_TOPIC $BECK_PARTITION $BECK_OFFSET $BECK_KEY $BECK_TRY" \
                      = "v orders 2 5 k 1")sh")
            .has_succeeded());
}

TEST_CASE("a command's exit status tells whose fault a failure is") {
  CHECK(run_once("exit 3").describe_failure(item_with("")) ==
        "the command failed for offset 5 of orders-2 (exit status 3)");
  CHECK(run_once("exit 65").kind == Kind::bad_data);
  CHECK(run_once("exit 126").is_command_unusable());
  CHECK(run_once("exit 127").unusable_command_error(item_with(""), "kept").message ==
        "the shell could not find the command (exit status 127); check --exec. Offset 5 of "
        "orders-2 is kept");
  const CommandOutcome killed = run_once("kill -9 $$");
  CHECK(killed.kind == Kind::failed);
  CHECK(killed.description == "signal 9");
}

TEST_CASE("a key that the environment cannot hold is the record's failure, not the job's") {
  WorkItem item = item_with("v");
  item.key = std::string(4 * mebibyte, 'k');
  const CommandOutcome outcome = run_once("true", item);
  CHECK(outcome.kind == Kind::failed);
  CHECK(outcome.description == "its key or headers are too large for the environment");
}

TEST_CASE("a command that times out has failed, however it takes the signal") {
  for (const char* text : {"exec sleep 600", "trap 'exit 0' TERM; sleep 600 & wait",
                           "trap '' TERM; exec sleep 600", "kill -STOP $$"}) {
    const CommandOutcome outcome = run_with({.text = text, .timeout_ms = 50, .kill_delay_ms = 50});
    CHECK(outcome.kind == Kind::failed);
    CHECK(outcome.description == "timed out after 50ms");
  }
  CHECK(run_with({.text = "true", .timeout_ms = 600'000}).has_succeeded());
}

TEST_CASE("each outcome goes to its own record, and its worker may be used again at once") {
  net::EventLoop loop;
  ExecWorkers pool(loop, {.command = {"exit $(cat)"}, .jobs = 2}, [] {});
  std::map<int, std::string> outcomes;
  Callback<void(int)> start;
  start = [&](int status) {
    REQUIRE(pool.start(item_with(std::to_string(status)), [&, status](const CommandOutcome& ended) {
      outcomes[status] = ended.description;
      if (status < 5) {
        start(status + 2);
      }
    }));
  };
  start(1);
  start(2);
  CHECK(pool.busy_count() == 2);
  test::turn_until(loop, [&] { return pool.busy_count() == 0; });
  CHECK(outcomes.size() == 6);
  for (const auto& [status, description] : outcomes) {
    CHECK(description == fmt::format("exit status {}", status));
  }
}

TEST_CASE("an abandoned command frees its worker and reports nothing") {
  net::EventLoop loop;
  ExecWorkers pool(loop, {.command = {"exec sleep $(cat)"}}, [] {});
  REQUIRE(pool.start(item_with("60"), [](const CommandOutcome&) { FAIL_CHECK("it reported"); }));
  pool.abandon();
  bool has_succeeded = false;
  REQUIRE(pool.start(item_with("0"),
                     [&](const CommandOutcome& ended) { has_succeeded = ended.has_succeeded(); }));
  test::turn_until(loop, [&] { return pool.busy_count() == 0; });
  CHECK(has_succeeded);
}

} // namespace
} // namespace beck::pipeline
