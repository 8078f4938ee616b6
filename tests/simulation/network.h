#pragma once

#include "plan.h"
#include "stage.h"

#include <functional>
#include <map>

namespace beck::simulation {

/// Stands for the brokers and the operator. No cut concerns them, so they reach deposed leaders.
constexpr NodeId outside{0};

/// Carries messages in any order, and loses, delays and doubles some. A message is what happens
/// when it arrives.
class Network {
public:
  Network(Stage& stage, const Plan& plan) : stage_(stage), plan_(plan) {}

  void carry(NodeId from, NodeId to, Task arrive);
  /// Sometimes has a copy arrive as well, long afterwards.
  void carry_request(NodeId from, NodeId to, const std::function<void()>& arrive);

  /// In one direction. What is under way is lost too.
  void cut(NodeId from, NodeId to, int64_t span_ms);
  /// From now on everything arrives, soon and once.
  void calm();

private:
  void deliver(NodeId from, NodeId to, int64_t delay_ms, Task arrive);
  bool strikes(int64_t percent) { return !is_calm_ && stage_.chance.percent(percent); }
  int64_t long_delay_ms() { return stage_.chance.between(0, 4 * plan_.beat_ms()); }

  Stage& stage_;
  const Plan& plan_;
  std::map<std::pair<NodeId, NodeId>, int64_t> cut_until_ms_;
  bool is_calm_ = false;
};

} // namespace beck::simulation
