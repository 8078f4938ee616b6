#pragma once

#include "node.h"

namespace beck::simulation {

constexpr int32_t broker_count = 3;

/// Sends the requests of the admin tools, on what it last heard, and never waits for an answer.
class Operator {
public:
  /// Begins at once.
  explicit Operator(Cluster& cluster);

  /// From now on it only tries to create a topic, until that is acknowledged.
  void calm() { is_calm_ = true; }
  bool is_satisfied() const { return is_satisfied_; }

private:
  void tick();
  void create_topic();
  void delete_topic(const metadata::Topic& topic);
  void change_config(const metadata::Topic& topic);
  void reassign(const metadata::Topic& topic);
  void elect_leader(const metadata::Topic& topic);
  void upgrade();
  void change_voters();

  Cluster& cluster_;
  Chance& chance_ = cluster_.stage.chance;
  const Ledger& ledger_ = cluster_.checker.ledger();
  int64_t requests_ = 0;
  bool is_calm_ = false;
  bool is_satisfied_ = false;
};

} // namespace beck::simulation
