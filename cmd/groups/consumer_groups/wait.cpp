#include "base/clock.h"
#include "cmd/cli/output.h"
#include "cmd/cli/quantities.h"
#include "cmd/groups/consumer_groups/followed_group.h"
#include "cmd/groups/lag_notes.h"

#include <thread>

namespace beck::cmd::groups::consumer_groups {
namespace {

constexpr int64_t wait_interval_ms = 100;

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

Status conclude(const std::string& group, const Backlogs& backlog, int64_t max_lag, bool as_json,
                Output& output) {
  const int64_t lag = client::total_lag(backlog);
  for (const std::string& sentence : explain_lag(group, backlog)) {
    output.notice(sentence);
  }
  if (as_json) {
    output.json_line([&](JsonWriter& json) {
      json.key("group").string(group).key("lag").number(lag);
      write_lag_notes(json, backlog);
    });
  }
  return lag <= max_lag ? Status()
                        : failure("at the deadline, group '{}' has a lag of {}", group, lag);
}

/// Without the right to read a topic, a marker at its end is lag for ever.
std::optional<std::string> why_uncounted(const Backlogs& backlog) {
  const auto found = std::ranges::find_if(
      backlog, [](const client::Backlog& each) { return each.read_failure.has_value(); });
  return found == backlog.end() ? std::nullopt
                                : std::optional("lag is counted in offsets, markers too: " +
                                                found->read_failure->message);
}

} // namespace

Status wait(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto given_max_lag, arguments.number<int64_t>("max-lag", 0));
  const int64_t max_lag = given_max_lag.value_or(0);
  BECK_ASSIGN(const int64_t allowed_ms, time_allowed_ms(arguments));
  const int64_t deadline_ms = steady_clock_ms() + allowed_ms;
  BECK_ASSIGN(FollowedGroup subject, FollowedGroup::from(arguments));
  const int64_t notice_at_ms = steady_clock_ms() + client::wait_notice_ms;
  bool has_told_lag = false;
  bool has_told_trouble = false;
  while (true) {
    auto backlog = subject.measure(max_lag);
    BECK_TRY(backlog || may_pass(backlog.error()) ? Status() : backlog.error());
    // Waiting on would end in success once the log has grown past records that were never read.
    BECK_TRY(backlog ? check_not_past_end(subject.group, *backlog) : Status());
    const bool has_caught_up = backlog && client::total_lag(*backlog) <= max_lag;
    const int64_t left_ms = deadline_ms - steady_clock_ms();
    if (!has_caught_up && left_ms > 0) {
      const auto trouble = backlog ? why_uncounted(*backlog) : backlog.error().message;
      if (steady_clock_ms() >= notice_at_ms && !has_told_trouble &&
          !std::exchange(trouble ? has_told_trouble : has_told_lag, true)) {
        output.notice(trouble ? "still waiting: " + *trouble
                              : fmt::format("waiting for group '{}' to catch up", subject.group));
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(std::min(wait_interval_ms, left_ms)));
      continue;
    }
    if (!backlog) {
      return backlog.error().within("at the deadline");
    }
    if (!has_caught_up) {
      subject.counter.count(*backlog);
    }
    return conclude(subject.group, *backlog, max_lag, arguments.has("json"), output);
  }
}

} // namespace beck::cmd::groups::consumer_groups
