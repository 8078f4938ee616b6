#include "stage.h"

#include <algorithm>
#include <cstdio>
#include <functional>

namespace beck::simulation {

void Stage::after(int64_t delay_ms, Task task) {
  appointments_.push_back({now_ms_ + delay_ms, ++appointments_made_, std::move(task)});
  std::push_heap(appointments_.begin(), appointments_.end(), std::greater());
}

void Stage::run_for(int64_t span_ms) {
  const int64_t end_ms = now_ms_ + span_ms;
  while (violation_.empty() && !appointments_.empty() && appointments_.front().at_ms <= end_ms) {
    std::pop_heap(appointments_.begin(), appointments_.end(), std::greater());
    const Appointment next = std::move(appointments_.back());
    appointments_.pop_back();
    now_ms_ = next.at_ms;
    fingerprint_ = Chance(fingerprint_ ^ next.number).bits() + static_cast<uint64_t>(now_ms_);
    next.task();
  }
  now_ms_ = violation_.empty() ? end_ms : now_ms_;
}

void Stage::note(Event event, NodeId node) {
  const auto index = static_cast<size_t>(event);
  ++tally_[index];
  node.is_set() ? trace("node {}: {}", node, event_names[index]) : trace("{}", event_names[index]);
  if (watcher) {
    watcher(event, node);
  }
}

/// Flushed, so that the nodes' own messages on standard error fall in their places.
void Stage::print(const std::string& line) const {
  fmt::print("{:6} {}\n", now_ms_, line);
  std::fflush(stdout);
}

} // namespace beck::simulation
