#include "network.h"

namespace beck::simulation {

void Network::carry(NodeId from, NodeId to, Task arrive) {
  if (strikes(plan_.loss_percent)) {
    stage_.note(Event::message_lost, from);
  } else if (strikes(plan_.delay_percent)) {
    stage_.note(Event::message_delayed, from);
    deliver(from, to, long_delay_ms(), std::move(arrive));
  } else {
    constexpr int64_t calm_latency_ms = 5;
    const int64_t most_ms = is_calm_ ? calm_latency_ms : plan_.max_latency_ms;
    deliver(from, to, stage_.chance.between(1, most_ms), std::move(arrive));
  }
}

void Network::carry_request(NodeId from, NodeId to, const std::function<void()>& arrive) {
  carry(from, to, arrive);
  if (strikes(plan_.duplicate_percent)) {
    stage_.note(Event::request_duplicated, from);
    deliver(from, to, long_delay_ms(), arrive);
  }
}

void Network::deliver(NodeId from, NodeId to, int64_t delay_ms, Task arrive) {
  stage_.after(delay_ms, [this, from, to, arrive = std::move(arrive)] {
    const auto cut = cut_until_ms_.find({from, to});
    if (cut == cut_until_ms_.end() || cut->second <= stage_.now_ms()) {
      arrive();
    }
  });
}

void Network::cut(NodeId from, NodeId to, int64_t span_ms) {
  stage_.trace("nothing passes from {} to {} for {} ms", from, to, span_ms);
  cut_until_ms_[{from, to}] = stage_.now_ms() + span_ms;
}

void Network::calm() {
  is_calm_ = true;
  cut_until_ms_.clear();
}

} // namespace beck::simulation
