#include "base/clock.h"
#include "cmd/cli/quantities.h"
#include "cmd/consumer_groups/followed_group.h"

#include <thread>

namespace beck::cmd::consumer_groups {
namespace {

constexpr int64_t wait_interval_ms = 100;
/// A consumer that was started just before has joined by then, so a name is more likely mistyped.
constexpr int64_t notice_after_ms = 5'000;

Result<int64_t> time_allowed_ms(const Arguments& arguments) {
  const std::string text = arguments.value("deadline").value_or("");
  if (const auto moment_ms = parse_iso_time(text)) {
    return *moment_ms - wall_clock_ms();
  }
  BECK_ASSIGN(const auto span_ms, duration_flag(arguments, "deadline"));
  // Nobody means to wait for decades: such a number is milliseconds since 1970.
  constexpr int64_t earliest_moment_ms = 1'000'000'000'000;
  if (span_ms >= earliest_moment_ms && parse_number<int64_t>(text)) {
    return *span_ms - wall_clock_ms();
  }
  return span_ms.value_or(INT64_MAX / 4);
}

} // namespace

Status wait(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto max_lag, arguments.number<int64_t>("max-lag", 0));
  BECK_ASSIGN(const int64_t allowed_ms, time_allowed_ms(arguments));
  const int64_t deadline_ms = steady_clock_ms() + allowed_ms;
  BECK_ASSIGN(FollowedGroup subject, FollowedGroup::from(arguments));
  int64_t notice_at_ms = steady_clock_ms() + notice_after_ms;
  while (true) {
    const auto backlog = subject.measure();
    BECK_TRY(backlog || may_pass(backlog.error()) ? Status() : backlog.error());
    const int64_t lag = backlog ? client::total_lag(*backlog) : 0;
    const bool has_caught_up = backlog && lag <= max_lag.value_or(0);
    const int64_t left_ms = deadline_ms - steady_clock_ms();
    if (!has_caught_up && left_ms > 0) {
      if (backlog) {
        notice_at_ms = steady_clock_ms() + notice_after_ms;
      } else if (steady_clock_ms() >= notice_at_ms) {
        notice_at_ms = INT64_MAX;
        output.notice("still waiting: " + backlog.error().message);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(std::min(wait_interval_ms, left_ms)));
      continue;
    }
    if (!backlog) {
      return backlog.error().within("at the deadline");
    }
    if (arguments.has("json")) {
      output.json_line([&](JsonWriter& json) {
        json.key("group").string(subject.group).key("lag").number(lag);
      });
    }
    return has_caught_up
               ? Status()
               : failure("at the deadline, group '{}' has a lag of {}", subject.group, lag);
  }
}

} // namespace beck::cmd::consumer_groups
