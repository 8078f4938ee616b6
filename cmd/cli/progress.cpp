#include "cmd/cli/progress.h"

#include "base/clock.h"
#include "base/readable.h"
#include "cmd/cli/question.h"

#include <algorithm>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace beck::cmd {
namespace {

constexpr int64_t first_delay_ms = 1'000;
constexpr int64_t interval_ms = 250;

/// A job that the shell has put in the background must not draw over the prompt.
bool is_in_background() {
  const pid_t foreground = ::tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != ::getpgrp();
}

/// A line that fills the last column would wrap, and could not be drawn over.
size_t usable_width() {
  winsize size{};
  const bool is_known = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return is_known ? size.ws_col - 1 : SIZE_MAX;
}

/// The cursor is left at the start, so that a warning covers the line rather than follows it.
void overwrite(std::string_view text, size_t old_width) {
  std::fputs(fmt::format("\r{:<{}}\r", text, old_width).c_str(), stderr);
}

} // namespace

void Progress::start(std::string_view verb, Callback<State()> measure) {
  if (::isatty(STDERR_FILENO) != 0) {
    verb_ = verb;
    measure_ = std::move(measure);
    started_ms_ = steady_clock_ms();
    timer_.start(first_delay_ms, [this] { draw(); });
  }
}

void Progress::clear() {
  if (shown_width_ > 0) {
    overwrite("", std::exchange(shown_width_, 0));
    shown_counts_.first = -1;
  }
}

void Progress::stop() {
  timer_.cancel();
  clear();
}

void Progress::draw() {
  timer_.start(interval_ms, [this] { draw(); });
  const State state = measure_();
  const std::pair counts(state.records, state.lag);
  if (is_in_background() || is_secret_asked_for() ||
      std::exchange(shown_counts_, counts) == counts) {
    return;
  }
  const int64_t elapsed_ms = std::max<int64_t>(steady_clock_ms() - started_ms_, 1);
  std::string line = fmt::format(
      "{} {} record{}, {:.1f} MiB, {}/s", verb_, state.records, state.records == 1 ? "" : "s",
      static_cast<double>(state.bytes) / mebibyte, state.records * 1000 / elapsed_ms);
  if (state.share_done) {
    line += fmt::format(", {}%", static_cast<int>(std::min(*state.share_done, 1.0) * 100));
  }
  if (state.share_done > 0 && state.share_done < 1) {
    const double left_ms = static_cast<double>(elapsed_ms) * (1 / *state.share_done - 1);
    constexpr double longest_s = 1e9;
    const auto left_s = static_cast<int64_t>(std::min(left_ms / 1000, longest_s)) + 1;
    line += fmt::format(", {} left", readable_duration(left_s * 1000));
  }
  if (state.lag) {
    line += fmt::format(", lag {}", *state.lag);
  }
  line.resize(std::min(line.size(), usable_width()));
  overwrite(line, std::exchange(shown_width_, line.size()));
}

ProgressBar::ProgressBar(std::string_view verb) : verb_(verb), started_ms_(steady_clock_ms()) {}

ProgressBar::~ProgressBar() {
  if (shown_width_ > 0) {
    overwrite("", shown_width_);
  }
}

void ProgressBar::draw(int64_t done_bytes, int64_t total_bytes) {
  if (::isatty(STDERR_FILENO) == 0 || is_in_background() ||
      steady_clock_ms() - started_ms_ < first_delay_ms) {
    return;
  }
  constexpr int64_t bar_width = 25;
  const int64_t percent =
      std::min<int64_t>(100 * done_bytes / std::max<int64_t>(total_bytes, 1), 100);
  std::string line =
      fmt::format("{} [{:<{}}] {}%, {} of {}", verb_, std::string(percent * bar_width / 100, '#'),
                  bar_width, percent, readable_size(done_bytes), readable_size(total_bytes));
  line.resize(std::min(line.size(), usable_width()));
  overwrite(line, std::exchange(shown_width_, line.size()));
}

} // namespace beck::cmd
