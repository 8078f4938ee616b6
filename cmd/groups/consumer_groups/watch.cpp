#include "base/clock.h"
#include "cmd/cli/output.h"
#include "cmd/cli/quantities.h"
#include "cmd/cli/table.h"
#include "cmd/groups/consumer_groups/followed_group.h"
#include "cmd/groups/lag_notes.h"

#include <csignal>
#include <functional>
#include <sys/ioctl.h>
#include <thread>
#include <unistd.h>

namespace beck::cmd::groups::consumer_groups {
namespace {

using client::Backlog;
using client::BacklogTrend;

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
Table table_of(Backlogs backlog, const BacklogTrend& trend, size_t max_rows) {
  using Rates = BacklogTrend::Rates;
  const bool has_notes =
      std::ranges::any_of(backlog, [](const Backlog& row) { return !note_on(row).empty(); });
  if (backlog.size() > max_rows) {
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
               {"CLIENT-ID", has_notes ? size_t{9} : 0, has_notes},
               {"NOTE", 0, false, has_notes}});
  for (Backlog& row : backlog) {
    // A member chooses its own client id, which must not give the terminal orders.
    std::ranges::replace_if(row.owner, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
    const auto rates = trend.rates_of(row.partition);
    table.add_row({row.partition.topic, std::to_string(row.partition.partition),
                   row.committed.is_set() ? std::to_string(row.committed.value) : "-",
                   std::to_string(row.end.value),
                   row.is_past_end() ? "-" : std::to_string(row.lag()),
                   rate_text(rates, &Rates::consumed), rate_text(rates, &Rates::produced),
                   row.owner.empty() ? "-" : row.owner, note_on(row)});
  }
  return table;
}

/// `max_lines` are for the table, with its titles.
void print_frame(const Backlogs& backlog, const BacklogTrend& trend, size_t max_lines,
                 Output& output) {
  using Rates = BacklogTrend::Rates;
  size_t rows = std::min(backlog.size(), max_lines - 1);
  // A fitted table may have a heading, and rows of several lines.
  for (const auto width = output.window_width(); width && rows > 1; --rows) {
    const std::string text = table_of(backlog, trend, rows).fitted(*width);
    if (std::cmp_less_equal(std::ranges::count(text, '\n'), max_lines)) {
      break;
    }
  }
  table_of(backlog, trend, rows).print(output);
  if (rows < backlog.size()) {
    output.line("and {} partitions with less lag", backlog.size() - rows);
  }
  const int64_t lag = client::total_lag(backlog);
  const bool is_rough = std::ranges::any_of(backlog, &Backlog::is_upper_bound);
  const bool is_past_end = std::ranges::any_of(backlog, &Backlog::is_past_end);
  output.line("total lag {}{}, consumed {}/s, produced {}/s, {}\n", is_rough ? "at most " : "", lag,
              rate_text(trend.total_rates(), &Rates::consumed),
              rate_text(trend.total_rates(), &Rates::produced),
              is_past_end ? "an offset is past the end" : outlook(trend));
}

void print_json(const std::string& group, const Backlogs& backlog, const BacklogTrend& trend,
                Output& output) {
  output.json_line([&](JsonWriter& json) {
    json.key("group").string(group).key("timestamp").number(wall_clock_ms());
    json.key("lag").number(client::total_lag(backlog));
    write_lag_notes(json, backlog);
    const auto rates = trend.total_rates();
    rates ? json.key("consumed_per_second").real(rates->consumed)
          : json.key("consumed_per_second").null();
    rates ? json.key("produced_per_second").real(rates->produced)
          : json.key("produced_per_second").null();
    const auto time_ms =
        check_not_past_end(group, backlog) ? trend.time_to_catch_up_ms() : std::nullopt;
    time_ms ? json.key("catch_up_ms").number(*time_ms) : json.key("catch_up_ms").null();
  });
}

/// Clears a terminal, and returns how many lines of the table fit on it.
size_t start_frame(Output& output) {
  if (!Output::is_terminal()) {
    return SIZE_MAX;
  }
  output.write("\x1b[H\x1b[J");
  constexpr int other_lines = 4;
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  return size.ws_row > other_lines + 1 ? size.ws_row - other_lines : SIZE_MAX;
}

} // namespace

Status watch(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto interval_ms, duration_flag(arguments, "interval"));
  BECK_ASSIGN(FollowedGroup subject, FollowedGroup::from(arguments));
  // Stopping is how a watch is meant to end, and there is nothing to tidy.
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int) { _exit(0); });
  }
  BacklogTrend trend;
  const std::chrono::milliseconds interval(std::max<int64_t>(interval_ms.value_or(1000), 1));
  for (std::string complaint;; std::this_thread::sleep_for(interval)) {
    const auto backlog = subject.measure();
    if (!backlog) {
      BECK_TRY(may_pass(backlog.error()) ? Status() : backlog.error());
      if (std::exchange(complaint, backlog.error().message) != backlog.error().message) {
        output.notice("still watching: " + complaint);
      }
      continue;
    }
    complaint.clear();
    trend.add(steady_clock_ms(), *backlog);
    if (arguments.has("json")) {
      print_json(subject.group, *backlog, trend, output);
    } else {
      print_frame(*backlog, trend, start_frame(output), output);
    }
    BECK_TRY(output.flush());
  }
}

} // namespace beck::cmd::groups::consumer_groups
