#include "faults.h"

namespace beck::simulation {

using DiskFault = test::CrashingDisk::Fault;

Faults::Faults(Cluster& cluster) : cluster_(cluster) {
  for (const Event moment :
       {Event::vote, Event::election, Event::first_commit_of_leader, Event::voters_written,
        Event::truncation, Event::snapshot_taken, Event::snapshot_installed}) {
    ambushes_[moment] = chance_.one_of({0, 0, 20, 50});
  }
  stage_.watcher = [this](Event event, NodeId node) {
    const auto found = ambushes_.find(event);
    if (found != ambushes_.end() && chance_.percent(found->second)) {
      stage_.after(0, [this, event, node] { ambush(event, cluster_.node(node)); });
    }
  };
  if (cluster_.plan.wiped.is_set()) {
    stage_.after(chance_.between(0, cluster_.plan.storm_ms / 2),
                 [this] { cluster_.node(cluster_.plan.wiped).wipe(some_span_ms()); });
  }
  strike_now_and_then();
}

void Faults::end() {
  stage_.trace("the faults end");
  has_ended_ = true;
  cluster_.network.calm();
  for (Node& node : cluster_.nodes) {
    node.mend();
  }
}

/// Too short to be noticed, about as long as a timeout, or long enough to be left far behind.
int64_t Faults::some_span_ms() {
  const int64_t beat_ms = cluster_.plan.beat_ms();
  return chance_.between(1, chance_.one_of<int64_t>({10, beat_ms, 4 * beat_ms, 8 * beat_ms}));
}

void Faults::strike_now_and_then() {
  stage_.after(chance_.between(0, 2 * cluster_.plan.fault_interval_ms), [this] {
    if (!has_ended_) {
      strike(chance_.percent(50) ? cluster_.likely_leader() : chance_.pick(cluster_.nodes));
      strike_now_and_then();
    }
  });
}

void Faults::strike(Node& victim) {
  const int64_t span_ms = some_span_ms();
  switch (chance_.between(0, 11)) {
  case 0:
    victim.stop(Node::End::kill, span_ms);
    break;
  case 1:
    victim.stop(Node::End::power_cut, span_ms);
    break;
  case 2:
    victim.stop_gracefully(span_ms);
    break;
  case 3:
    victim.pause(span_ms);
    break;
  case 4:
  case 5:
    victim.fail_disk(chance_.between(0, 30), DiskFault::crash);
    break;
  case 6: {
    // A lone node may lose what it has kept in memory for a full disk, as its unit tests show.
    const bool may_fill = !cluster_.plan.has_original && chance_.percent(50);
    victim.fail_disk(chance_.between(0, 30), may_fill ? DiskFault::no_space : DiskFault::io_error);
    break;
  }
  case 7:
    stage_.note(Event::blackout);
    for (Node& node : cluster_.nodes) {
      node.stop(Node::End::power_cut, chance_.between(1, span_ms));
    }
    break;
  case 8:
    isolate(victim.id(), span_ms);
    break;
  case 9:
    split(span_ms);
    break;
  default:
    stage_.note(Event::one_way_cut, victim.id());
    const bool is_deaf = chance_.percent(50);
    for (const Node& other : cluster_.nodes) {
      if (&other != &victim && chance_.percent(70)) {
        is_deaf ? cluster_.network.cut(other.id(), victim.id(), span_ms)
                : cluster_.network.cut(victim.id(), other.id(), span_ms);
      }
    }
  }
}

void Faults::ambush(Event moment, Node& victim) {
  if (has_ended_) {
    return;
  }
  stage_.note(Event::ambush, victim.id());
  const int64_t beat_ms = cluster_.plan.beat_ms();
  switch (moment) {
  case Event::vote: // Back in time for a rival's request.
    victim.stop(Node::End::power_cut, chance_.between(1, 5));
    break;
  case Event::election:
  case Event::first_commit_of_leader:
  case Event::voters_written: {
    // What it has just written stays with it alone, while the others elect one of themselves.
    const int64_t span_ms = chance_.between(beat_ms, 5 * beat_ms);
    isolate(victim.id(), span_ms);
    if (moment != Event::voters_written && chance_.percent(50)) {
      victim.stop(Node::End::kill, chance_.between(1, span_ms));
    }
    break;
  }
  default:
    victim.fail_disk(chance_.between(0, 12), DiskFault::crash);
  }
}

void Faults::isolate(NodeId victim, int64_t span_ms) {
  stage_.note(Event::partition, victim);
  for (const Node& other : cluster_.nodes) {
    if (other.id() != victim) {
      cluster_.network.cut(victim, other.id(), span_ms);
      cluster_.network.cut(other.id(), victim, span_ms);
    }
  }
}

/// Into two sides, with perhaps some nodes that reach both.
void Faults::split(int64_t span_ms) {
  stage_.note(Event::partition);
  std::map<NodeId, int> sides;
  for (const Node& node : cluster_.nodes) {
    sides[node.id()] = chance_.one_of({-1, -1, 0, 1, 1});
  }
  for (const auto& [from, from_side] : sides) {
    for (const auto& [to, to_side] : sides) {
      if (from_side * to_side < 0) {
        cluster_.network.cut(from, to, span_ms);
      }
    }
  }
}

} // namespace beck::simulation
