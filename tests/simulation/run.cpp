#include "run.h"

#include "broker.h"
#include "faults.h"
#include "operator.h"

namespace beck::simulation {
namespace {

/// In election timeouts.
constexpr int64_t max_recovery_beats = 40;

Status check_has_recovered(Cluster& cluster, const std::deque<Broker>& brokers,
                           const Operator& admin) {
  const Ledger& ledger = cluster.checker.ledger();
  Node& leader = cluster.likely_leader();
  if (!leader.leads()) {
    return failure("nobody leads");
  }
  for (Node& node : cluster.nodes) {
    if (node.process() == nullptr) {
      return failure("node {} is down", node.id());
    }
    const quorum::Member& member = node.process()->member();
    if (member.leader().id != leader.id() || member.log().committed() != ledger.end() ||
        member.log().end().offset != ledger.end()) {
      return failure("node {} does not follow node {} up to offset {}", node.id(), leader.id(),
                     ledger.end());
    }
    const std::optional<quorum::Voters>& voters = ledger.membership().voters;
    if (voters && node.id().value <= cluster.plan.controllers() &&
        (quorum::is_voter(*voters, node.key())
             ? !quorum::are_alike(*quorum::find_voter(*voters, node.id()), member.own_entry())
             : cluster.plan.tuning.auto_join)) {
      return failure("the voters do not have node {} as it is", node.id());
    }
  }
  if (!std::ranges::all_of(brokers, &Broker::is_serving)) {
    return failure("a broker is not registered and unfenced");
  }
  for (const metadata::Topic* topic : ledger.image().all_topics()) {
    for (const metadata::PartitionState& state : topic->partitions) {
      if (!state.leader.is_set()) {
        return failure("a partition of {} has no leader among {}, with {} in sync and {} eligible",
                       topic->name, fmt::join(state.replicas, ","), fmt::join(state.in_sync, ","),
                       fmt::join(state.eligible_leaders, ","));
      }
    }
  }
  return admin.is_satisfied() ? Status() : failure("no topic can be created");
}

} // namespace

Outcome run_seed(uint64_t seed, bool is_traced) {
  Cluster cluster(seed, is_traced);
  Stage& stage = cluster.stage;
  const int64_t beat_ms = cluster.plan.beat_ms();
  std::deque<Broker> brokers;
  for (int32_t index = 0; index < broker_count; ++index) {
    brokers.emplace_back(cluster, NodeId(cluster.plan.first_broker + index));
  }
  Operator admin(cluster);
  Faults faults(cluster);
  if (stage.chance.percent(40)) {
    stage.after(stage.chance.between(cluster.plan.storm_ms / 2, cluster.plan.storm_ms - 1),
                [&brokers] { std::ranges::for_each(brokers, &Broker::die); });
  }
  stage.run_for(cluster.plan.storm_ms);

  if (stage.violation().empty()) {
    faults.end();
    admin.calm();
    std::ranges::for_each(brokers, &Broker::calm);
  }
  const int64_t deadline_ms = stage.now_ms() + max_recovery_beats * beat_ms;
  while (stage.violation().empty()) {
    stage.run_for(beat_ms / 4);
    const Status recovered = check_has_recovered(cluster, brokers, admin);
    if (recovered) {
      cluster.checker.check_nothing_is_lost();
      break;
    }
    stage.expect(stage.now_ms() < deadline_ms, "{} ms after the last fault, {}",
                 max_recovery_beats * beat_ms, recovered.error().message);
  }
  return {stage.violation(), stage.tally(), stage.fingerprint()};
}

} // namespace beck::simulation
