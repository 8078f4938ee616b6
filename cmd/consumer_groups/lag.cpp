#include "base/clock.h"
#include "client/admin/backlog.h"
#include "cmd/cli/admin_connection.h"
#include "cmd/cli/quantities.h"
#include "cmd/cli/table.h"
#include "cmd/consumer_groups/actions.h"

#include <csignal>
#include <functional>
#include <sys/ioctl.h>
#include <thread>
#include <unistd.h>

// Following one group's lag: `describe --watch` and `wait`.

namespace beck::cmd::consumer_groups {
namespace {

using client::Backlog;
using client::BacklogTrend;
using Backlogs = std::vector<Backlog>;

constexpr int64_t wait_interval_ms = 100;
/// Each look gives up soon, so that a lost broker cannot carry a wait far past its deadline.
constexpr const char* look_timeout_ms = "2000";

/// One group, and the partitions that --topic narrows it to.
struct Subject {
  std::unique_ptr<client::Admin> admin;
  std::string group;
  TopicScope scope;

  static Result<Subject> from(const Arguments& arguments) {
    BECK_ASSIGN(TopicScope scope, TopicScope::read(arguments));
    BECK_ASSIGN(auto admin,
                arguments.has("timeout")
                    ? connect(arguments)
                    : connect_admin(arguments, {{"default.api.timeout.ms", look_timeout_ms},
                                                {"request.timeout.ms", look_timeout_ms}}));
    return Subject{std::move(admin), *named_groups(arguments).begin(), std::move(scope)};
  }

  Result<Backlogs> measure() const {
    TopicScope expanded = scope;
    BECK_TRY(expanded.expand(*admin));
    if (!expanded.whole_topics.empty()) {
      return failure(ErrorCode::unknown_topic_or_partition, "topic '{}' does not exist",
                     *expanded.whole_topics.begin());
    }
    BECK_ASSIGN(Backlogs backlog, client::measure_backlog(*admin, group, expanded.partitions));
    if (backlog.empty()) {
      return failure(ErrorCode::group_id_not_found, "group '{}' has no offsets and no partitions",
                     group);
    }
    return backlog;
  }
};

/// The group or its topic may yet appear, and a broker come back.
bool may_pass(const Error& error) {
  return client::is_passing(error.code) || error.code == ErrorCode::group_id_not_found ||
         error.code == ErrorCode::unknown_topic_or_partition;
}

void pause(int64_t span_ms) {
  std::this_thread::sleep_for(std::chrono::milliseconds(span_ms));
}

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

std::string rate_text(const std::optional<BacklogTrend::Rates>& rates,
                      double BacklogTrend::Rates::* which) {
  return rates ? fmt::format("{:.1f}", *rates.*which) : "-";
}

std::string outlook(const BacklogTrend& trend) {
  const auto time_ms = trend.time_to_catch_up_ms();
  if (time_ms == 0) {
    return "caught up";
  }
  if (!time_ms) {
    return trend.total_rates() ? "not catching up" : "measuring";
  }
  const int64_t seconds = (*time_ms + 999) / 1000;
  return fmt::format("catches up in {}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60,
                     seconds % 60);
}

/// With more partitions than `max_rows`, those furthest behind.
void print_table(Backlogs backlog, const BacklogTrend& trend, size_t max_rows, Output& output) {
  using Rates = BacklogTrend::Rates;
  const int64_t lag = client::total_lag(backlog);
  const size_t hidden = backlog.size() - std::min(backlog.size(), max_rows);
  if (hidden > 0) {
    std::ranges::stable_sort(backlog, std::greater(), &Backlog::lag);
    backlog.resize(max_rows);
  }
  Table table({{"TOPIC", 5, true},
               {"PARTITION", 9},
               {"OFFSET", 6, true},
               {"END", 3, true},
               {"LAG", 3, true},
               {"CONSUMED/S", 10},
               {"PRODUCED/S", 10},
               {"CLIENT-ID"}});
  for (Backlog& row : backlog) {
    // A member chooses its own client id, which must not give the terminal orders.
    std::ranges::replace_if(row.owner, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
    const auto rates = trend.rates_of(row.partition);
    table.add_row({row.partition.topic, std::to_string(row.partition.partition),
                   row.committed.is_set() ? std::to_string(row.committed.value) : "-",
                   std::to_string(row.end.value), std::to_string(row.lag()),
                   rate_text(rates, &Rates::consumed), rate_text(rates, &Rates::produced),
                   row.owner.empty() ? "-" : row.owner});
  }
  table.print(output);
  if (hidden > 0) {
    output.line("and {} partitions with less lag", hidden);
  }
  output.line("total lag {}, consumed {}/s, produced {}/s, {}\n", lag,
              rate_text(trend.total_rates(), &Rates::consumed),
              rate_text(trend.total_rates(), &Rates::produced), outlook(trend));
}

void print_json(const std::string& group, const Backlogs& backlog, const BacklogTrend& trend,
                Output& output) {
  output.json_line([&](JsonWriter& json) {
    json.key("group").string(group).key("timestamp").number(wall_clock_ms());
    json.key("lag").number(client::total_lag(backlog));
    const auto rates = trend.total_rates();
    rates ? json.key("consumed_per_second").real(rates->consumed)
          : json.key("consumed_per_second").null();
    rates ? json.key("produced_per_second").real(rates->produced)
          : json.key("produced_per_second").null();
    const auto time_ms = trend.time_to_catch_up_ms();
    time_ms ? json.key("catch_up_ms").number(*time_ms) : json.key("catch_up_ms").null();
  });
}

/// Clears a terminal, and returns how many rows of the table fit on it.
size_t start_frame(Output& output) {
  if (!Output::is_terminal()) {
    return SIZE_MAX;
  }
  output.write("\x1b[H\x1b[J");
  constexpr int other_lines = 5;
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  return size.ws_row > other_lines ? size.ws_row - other_lines : SIZE_MAX;
}

} // namespace

Status watch(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto interval_ms, duration_flag(arguments, "interval"));
  BECK_ASSIGN(const Subject subject, Subject::from(arguments));
  // Stopping is how a watch is meant to end, and there is nothing to tidy.
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int) { _exit(0); });
  }
  BacklogTrend trend;
  for (std::string complaint;; pause(std::max<int64_t>(interval_ms.value_or(1000), 1))) {
    const auto backlog = subject.measure();
    if (!backlog) {
      BECK_TRY(may_pass(backlog.error()) ? Status() : backlog.error());
      if (std::exchange(complaint, backlog.error().message) != backlog.error().message) {
        output.notice(complaint + "; still watching");
      }
      continue;
    }
    complaint.clear();
    trend.add(steady_clock_ms(), *backlog);
    if (arguments.has("json")) {
      print_json(subject.group, *backlog, trend, output);
    } else {
      print_table(*backlog, trend, start_frame(output), output);
    }
    BECK_TRY(output.flush());
  }
}

Status wait(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto max_lag, arguments.number<int64_t>("max-lag", 0));
  BECK_ASSIGN(const int64_t allowed_ms, time_allowed_ms(arguments));
  const int64_t deadline_ms = steady_clock_ms() + allowed_ms;
  BECK_ASSIGN(const Subject subject, Subject::from(arguments));
  while (true) {
    const auto backlog = subject.measure();
    BECK_TRY(backlog || may_pass(backlog.error()) ? Status() : backlog.error());
    const int64_t lag = backlog ? client::total_lag(*backlog) : 0;
    const bool has_caught_up = backlog && lag <= max_lag.value_or(0);
    const int64_t left_ms = deadline_ms - steady_clock_ms();
    if (!has_caught_up && left_ms > 0) {
      pause(std::min(wait_interval_ms, left_ms));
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
