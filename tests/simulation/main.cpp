#include "base/logging.h"
#include "base/text.h"
#include "run.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <span>
#include <unistd.h>

namespace beck::simulation {
namespace {

constexpr const char* usage = R"(Usage: quorum-simulation --seeds FIRST:COUNT [--keep-going]
       quorum-simulation --seed N [--trace]
Runs the quorum and the controller on a simulated network, clock and disk.
)";

/// So many seeds come to every kind of event.
constexpr uint64_t seeds_for_all_events = 500;
/// One seed in so many is run again, to see that it does the same.
constexpr uint64_t replay_interval = 100;
constexpr unsigned max_seconds_per_seed = 60;

struct Flags {
  uint64_t first = 0;
  uint64_t count = 0;
  bool is_traced = false;
  bool keeps_going = false;
};

std::optional<Flags> parse_flags(std::span<char*> words) {
  Flags flags;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word == "--trace") {
      flags.is_traced = true;
    } else if (word == "--keep-going") {
      flags.keeps_going = true;
    } else if ((word == "--seed" || word == "--seeds") && i + 1 < words.size()) {
      const auto parts = split(words[++i], ':');
      const auto first = parse_number<uint64_t>(parts.front());
      if (!first || parts.size() != (word == "--seed" ? 1 : 2)) {
        return std::nullopt;
      }
      flags.first = *first;
      flags.count = word == "--seed" ? 1 : parse_number<uint64_t>(parts.back()).value_or(0);
    } else {
      return std::nullopt;
    }
  }
  return flags.count > 0 ? std::optional(flags) : std::nullopt;
}

/// Ready beforehand, as a signal's handler cannot format.
std::string last_words;

void name_seed_and_exit(int) {
  const bool is_written = write(STDOUT_FILENO, last_words.data(), last_words.size()) > 0;
  _exit(is_written ? 1 : 2);
}

Outcome run_guarded(uint64_t seed, bool is_traced) {
  last_words = fmt::format("seed {} failed: it aborts, crashes or hangs\n", seed);
  alarm(is_traced ? 0 : max_seconds_per_seed);
  Outcome outcome = run_seed(seed, is_traced);
  if (seed % replay_interval == 0 && run_seed(seed, false).fingerprint != outcome.fingerprint) {
    outcome.violation = "a second run of it goes differently";
  }
  return outcome;
}

/// Returns the number of kinds that never happened.
int64_t print_tally(const Tally& tally) {
  constexpr size_t columns = 3;
  for (size_t i = 0; i < tally.size(); ++i) {
    std::string name = event_names[i];
    std::ranges::replace(name, '_', ' ');
    const bool ends_row = (i + 1) % columns == 0 || i + 1 == tally.size();
    fmt::print("{:9} {:{}}{}", tally[i], name, ends_row ? 0 : 23, ends_row ? "\n" : "");
  }
  return std::ranges::count(tally, 0);
}

int run(const Flags& flags) {
  set_log_level(flags.is_traced ? LogLevel::info : LogLevel::error);
  for (const int signal : {SIGABRT, SIGSEGV, SIGFPE, SIGALRM}) {
    std::signal(signal, name_seed_and_exit);
  }
  const auto began = std::chrono::steady_clock::now();
  Tally total{};
  uint64_t failed = 0;
  for (uint64_t seed = flags.first; seed - flags.first < flags.count; ++seed) {
    const Outcome outcome = run_guarded(seed, flags.is_traced);
    std::ranges::transform(total, outcome.tally, total.begin(), std::plus());
    if (outcome.violation.empty()) {
      continue;
    }
    ++failed;
    fmt::print("seed {} failed: {}\n", seed, outcome.violation);
    std::fflush(stdout);
    if (!flags.keeps_going) {
      fmt::print("To see how: quorum-simulation --seed {} --trace\n", seed);
      return 1;
    }
  }
  const bool is_vacuous = print_tally(total) > 0 && flags.count >= seeds_for_all_events;
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  fmt::print("{} of {} seeds hold, in {:.1f} s\n", flags.count - failed, flags.count, took.count());
  if (is_vacuous) {
    fmt::print("Some kind of event never happened, so its checks have shown nothing.\n");
  }
  return failed > 0 || is_vacuous ? 1 : 0;
}

} // namespace
} // namespace beck::simulation

int main(int count, char** words) {
  const auto flags = beck::simulation::parse_flags(std::span(words, count).subspan(1));
  if (!flags) {
    fmt::print(stderr, "{}", beck::simulation::usage);
    return 2;
  }
  return beck::simulation::run(*flags);
}
