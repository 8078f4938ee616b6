#pragma once

#include "base/callback.h"
#include "base/ids.h"
#include "chance.h"
#include "events.h"

#include <vector>

namespace beck::simulation {

/// What every part of one run shares: its clock, its chance, its trace and its verdict.
class Stage {
public:
  Stage(uint64_t seed, bool is_traced) : chance(seed), is_traced_(is_traced) {}

  Chance chance;
  /// Hears of each event that is noted. It may be called from within a node's step.
  Callback<void(Event, NodeId)> watcher;

  int64_t now_ms() const { return now_ms_; }
  /// Tasks of one time run in the order in which they were given.
  void after(int64_t delay_ms, Task task);
  /// Runs what is due by then, unless a check fails first.
  void run_for(int64_t span_ms);

  void note(Event event, NodeId node = {});
  const Tally& tally() const { return tally_; }
  /// Two runs that have the same one did the same things at the same times.
  uint64_t fingerprint() const { return fingerprint_; }

  bool is_traced() const { return is_traced_; }
  template <class... Args> void trace(fmt::format_string<Args...> format, Args&&... args) const {
    if (is_traced_) {
      print(fmt::vformat(format, fmt::make_format_args(args...)));
    }
  }

  /// Ends the run unless the condition holds, which it returns.
  template <class... Args>
  bool expect(bool condition, fmt::format_string<Args...> otherwise, Args&&... args) {
    if (!condition && violation_.empty()) {
      violation_ = fmt::vformat(otherwise, fmt::make_format_args(args...));
      trace("FAILED: {}", violation_);
    }
    return condition;
  }
  /// The first check that failed; empty if none has.
  const std::string& violation() const { return violation_; }

private:
  struct Appointment {
    int64_t at_ms = 0;
    uint64_t number = 0;
    Task task;

    bool operator>(const Appointment& other) const {
      return std::pair(at_ms, number) > std::pair(other.at_ms, other.number);
    }
  };

  void print(const std::string& line) const;

  const bool is_traced_;
  int64_t now_ms_ = 0;
  uint64_t appointments_made_ = 0;
  /// A heap.
  std::vector<Appointment> appointments_;
  Tally tally_{};
  uint64_t fingerprint_ = 0;
  std::string violation_;
};

} // namespace beck::simulation
