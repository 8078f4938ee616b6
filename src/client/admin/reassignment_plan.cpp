#include "client/admin/reassignment_plan.h"

namespace beck::client {
namespace {

struct Candidate {
  NodeId id;
  std::string_view rack;
  int64_t replica_count = 0;
  /// By leader, so that a broker's death spreads its partitions over the others.
  std::map<NodeId, int64_t> follows;
};

/// Neighbours are in different racks where they can be.
std::vector<Candidate> alternate_racks(const std::map<NodeId, std::string>& racks) {
  std::map<std::string_view, size_t> rack_sizes;
  std::map<std::pair<size_t, std::string_view>, NodeId> ordered;
  for (const auto& [broker, rack] : racks) {
    ordered[{rack_sizes[rack]++, rack}] = broker;
  }
  std::vector<Candidate> candidates;
  candidates.reserve(ordered.size());
  for (const auto& [place, broker] : ordered) {
    candidates.push_back({broker, place.second});
  }
  return candidates;
}

void add_followers(std::vector<Candidate>& candidates, Replicas& replicas, size_t count,
                   const std::map<NodeId, std::string>& racks) {
  const NodeId leader = replicas.front();
  const auto cost = [&](Candidate& candidate) {
    const auto in_rack = std::ranges::count_if(
        replicas, [&](NodeId chosen) { return racks.at(chosen) == candidate.rack; });
    return std::tuple(std::ranges::count(replicas, candidate.id), in_rack, candidate.replica_count,
                      candidate.follows[leader], candidate.id < leader);
  };
  while (replicas.size() < count) {
    Candidate& best = *std::ranges::min_element(candidates, {}, cost);
    ++best.replica_count;
    ++best.follows[leader];
    replicas.push_back(best.id);
  }
}

std::set<NodeId> without(const Replicas& all, const auto& others) {
  std::set<NodeId> rest(all.begin(), all.end());
  for (const NodeId other : others) {
    rest.erase(other);
  }
  return rest;
}

} // namespace

Result<Assignment> propose_assignment(const Assignment& current,
                                      const std::map<NodeId, std::string>& racks) {
  std::vector<Candidate> candidates = alternate_racks(racks);
  Assignment proposed;
  for (const auto& [partition, replicas] : current) {
    if (std::max<size_t>(replicas.size(), 1) > candidates.size()) {
      return failure("{} has {} replicas, and only {} of the listed brokers are live", partition,
                     replicas.size(), candidates.size());
    }
    Candidate& leader = candidates[proposed.size() % candidates.size()];
    ++leader.replica_count;
    proposed[partition] = {leader.id};
  }
  for (auto& [partition, replicas] : proposed) {
    add_followers(candidates, replicas, current.at(partition).size(), racks);
  }
  return proposed;
}

ThrottledReplicas throttled_replicas(const std::map<TopicPartition, Reassignment>& under_way,
                                     const Assignment& current, const Assignment& target) {
  struct Move {
    std::set<NodeId> sources;
    std::set<NodeId> destinations;
  };
  std::map<TopicPartition, Move> moves;
  for (const auto& [partition, moving] : under_way) {
    moves[partition] = {without(moving.replicas, moving.adding),
                        without(moving.adding, Replicas())};
  }
  for (const auto& [partition, replicas] : target) {
    Move& move = moves.try_emplace(partition, Move{without(current.at(partition), Replicas())})
                     .first->second;
    move.destinations = without(replicas, move.sources);
  }
  ThrottledReplicas throttled;
  for (const auto& [partition, move] : moves) {
    const auto add = [&, index = partition.partition](std::string& list,
                                                      const std::set<NodeId>& brokers) {
      for (const NodeId broker : brokers) {
        list += fmt::format("{}{}:{}", list.empty() ? "" : ",", index, broker);
        throttled.brokers.insert(broker);
      }
    };
    add(throttled.topics[partition.topic].leaders, move.sources);
    add(throttled.topics[partition.topic].followers, move.destinations);
  }
  return throttled;
}

} // namespace beck::client
