#pragma once

#include "node.h"

namespace beck::simulation {

/// Strikes at random times, and lies in wait for the moments at which a fault does the most harm.
class Faults {
public:
  /// Begins at once.
  explicit Faults(Cluster& cluster);

  /// Mends everything, for good.
  void end();

private:
  void strike_now_and_then();
  void strike(Node& victim);
  void ambush(Event moment, Node& victim);
  void isolate(NodeId victim, int64_t span_ms);
  void split(int64_t span_ms);
  int64_t some_span_ms();

  Cluster& cluster_;
  Stage& stage_ = cluster_.stage;
  Chance& chance_ = stage_.chance;
  /// How likely each kind of moment is to be used, in percent.
  std::map<Event, int64_t> ambushes_;
  bool has_ended_ = false;
};

} // namespace beck::simulation
