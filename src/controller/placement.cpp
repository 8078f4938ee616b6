#include "controller/placement.h"

#include <algorithm>
#include <set>

namespace beck::controller {
namespace {

using metadata::Broker;

/// Kafka's id for "whichever directory the broker picks".
constexpr Uuid unassigned_directory{0, 1};

bool is_reachable(const DecisionContext& situation, NodeId broker) {
  return situation.quorum.accepts_other_nodes || broker == situation.quorum.self;
}

bool is_cordoned(const Broker& broker) {
  return broker.cordoned_log_dirs && !broker.log_dirs.empty() &&
         std::ranges::all_of(broker.log_dirs, [&](Uuid directory) {
           return std::ranges::count(*broker.cordoned_log_dirs, directory) > 0;
         });
}

struct Host {
  const Broker* broker = nullptr;
  /// How many of its rack come before it.
  size_t rank = 0;
  int64_t load = 0;
};

/// One of each rack, and then the next of each.
std::vector<Host> hosts_of(const DecisionContext& situation) {
  std::vector<Host> hosts;
  std::map<std::optional<std::string>, size_t> rack_sizes;
  for (const auto& [id, broker] : situation.image.brokers) {
    if (is_reachable(situation, id) && (broker.fenced || !broker.in_controlled_shutdown) &&
        !is_cordoned(broker)) {
      hosts.push_back({&broker, rack_sizes[broker.rack]++});
    }
  }
  std::ranges::stable_sort(hosts, {}, &Host::rank);
  return hosts;
}

/// Another rack counts most, then a broker that is up, then an even load. `shift` breaks ties, so
/// that one leader's partitions have different followers.
void add_follower(std::vector<Host>& hosts, std::vector<Host*>& replicas, size_t shift) {
  const auto cost = [&](Host& host) {
    const auto in_rack = std::ranges::count(replicas, host.broker->rack,
                                            [](const Host* other) { return other->broker->rack; });
    const size_t steps = (&host - replicas[0] + hosts.size() - 1) % hosts.size();
    return std::tuple(std::ranges::count(replicas, &host), in_rack, host.broker->fenced, host.load,
                      (steps + shift) % (hosts.size() - 1));
  };
  Host& chosen = *std::ranges::min_element(hosts, {}, cost);
  ++chosen.load;
  replicas.push_back(&chosen);
}

} // namespace

Result<Placement> place_partitions(const DecisionContext& situation, int64_t count,
                                   int64_t replication_factor, uint64_t seed) {
  std::vector<Host> hosts = hosts_of(situation);
  std::vector<Host*> leaders;
  for (Host& host : hosts) {
    if (!host.broker->fenced) {
      leaders.push_back(&host);
    }
  }
  if (leaders.empty()) {
    return failure(ErrorCode::invalid_replication_factor, "no broker can take a new partition");
  }
  if (replication_factor < 1 || replication_factor > std::ssize(hosts)) {
    return failure(ErrorCode::invalid_replication_factor,
                   "the replication factor {} must be from 1 to the number of brokers, {}",
                   replication_factor, hosts.size());
  }
  std::ranges::rotate(leaders, leaders.begin() + static_cast<ptrdiff_t>(seed % leaders.size()));
  Placement placement(count);
  for (size_t i = 0; i < placement.size(); ++i) {
    ++leaders[i % leaders.size()]->load;
  }
  for (size_t i = 0; i < placement.size(); ++i) {
    std::vector<Host*> replicas{leaders[i % leaders.size()]};
    while (std::ssize(replicas) < replication_factor) {
      add_follower(hosts, replicas, i / leaders.size());
    }
    // The load has chosen who follows. Taking turns at the front spreads who takes over.
    if (replicas.size() > 2) {
      const auto turn = static_cast<ptrdiff_t>(i / leaders.size() % (replicas.size() - 1));
      std::sort(replicas.begin() + 1, replicas.end());
      std::rotate(replicas.begin() + 1, replicas.begin() + 1 + turn, replicas.end());
    }
    for (const Host* host : replicas) {
      placement[i].push_back(host->broker->broker_id);
    }
  }
  return placement;
}

Status check_replicas(const DecisionContext& situation, const std::vector<NodeId>& replicas) {
  constexpr ErrorCode code = ErrorCode::invalid_replica_assignment;
  std::set<NodeId> seen;
  for (const NodeId id : replicas) {
    if (!situation.image.brokers.contains(id)) {
      return failure(code, "the assignment names broker {}, which is not registered", id);
    }
    if (!is_reachable(situation, id)) {
      return failure(code, "the assignment names broker {}, and this is a lone node", id);
    }
    if (!seen.insert(id).second) {
      return failure(code, "the assignment names broker {} twice for one partition", id);
    }
  }
  return replicas.empty() ? failure(code, "the assignment gives a partition no broker") : Status();
}

Status check_placement(const DecisionContext& situation, const Placement& placement,
                       size_t replication_factor) {
  constexpr ErrorCode code = ErrorCode::invalid_replica_assignment;
  for (const std::vector<NodeId>& replicas : placement) {
    BECK_TRY(check_replicas(situation, replicas));
    if (replicas.size() != replication_factor) {
      return failure(code, "the assignment gives one partition {} replicas and another {}",
                     replication_factor, replicas.size());
    }
    if (std::ranges::none_of(replicas, [&](NodeId id) { return situation.image.is_active(id); })) {
      return failure(code, "the assignment gives a partition no broker that is running");
    }
  }
  return {};
}

Uuid first_directory(const metadata::ClusterImage& image, NodeId broker) {
  const std::vector<Uuid>& directories = image.brokers.at(broker).log_dirs;
  return directories.size() == 1 ? directories[0] : unassigned_directory;
}

void add_partition_records(const metadata::ClusterImage& image, Uuid topic_id, int32_t first_index,
                           const Placement& placement, Records& records) {
  for (const std::vector<NodeId>& replicas : placement) {
    protocol::PartitionRecord record{.partition_id = first_index++,
                                     .topic_id = topic_id,
                                     .replicas = replicas,
                                     .leader_epoch = LeaderEpoch(0),
                                     .partition_epoch = 0};
    for (const NodeId id : replicas) {
      if (image.is_active(id)) {
        record.isr.push_back(id);
      }
      record.directories.push_back(first_directory(image, id));
    }
    record.leader = record.isr.front();
    records.emplace_back(std::move(record));
  }
}

} // namespace beck::controller
