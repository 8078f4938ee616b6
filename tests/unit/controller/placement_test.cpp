#include "controller/placement.h"
#include "support/controller_bench.h"

#include <algorithm>
#include <set>

using namespace beck;
using namespace beck::protocol;
using test::ControllerBench;
using test::must;
using test::nodes;

namespace {

/// Broker N is in the rack that the Nth letter names.
void start_in_racks(ControllerBench& cluster, std::string_view racks) {
  for (int32_t id = 1; id <= std::ssize(racks); ++id) {
    BrokerRegistrationRequest request = ControllerBench::registration(id);
    request.rack = racks.substr(id - 1, 1);
    cluster.start_broker(request);
  }
}

Result<controller::Placement> place(const ControllerBench& cluster, int64_t count, int64_t factor,
                                    uint64_t seed = 0) {
  return controller::place_partitions(cluster.situation(), count, factor, seed);
}

} // namespace

TEST_CASE("each partition is in as many racks as it can be, however uneven they are") {
  for (const std::string_view racks : {"aabbcc", "aaaabc", "aaab"}) {
    ControllerBench cluster;
    start_in_racks(cluster, racks);
    for (const test::Nodes& replicas : must(place(cluster, 24, 3, racks.size()))) {
      std::set<char> used;
      for (const NodeId id : replicas) {
        used.insert(racks[id.value - 1]);
      }
      CHECK(used == std::set(racks.begin(), racks.end()));
      CHECK(std::set(replicas.begin(), replicas.end()).size() == 3);
    }
  }
}

TEST_CASE("brokers get equal shares of leaders and replicas, and one's heirs are several") {
  for (const std::string_view racks : {"aaaaaa", "aabbcc"}) {
    ControllerBench cluster;
    start_in_racks(cluster, racks);
    std::map<NodeId, int> held;
    std::map<NodeId, std::multiset<NodeId>> heirs;
    for (const test::Nodes& replicas : must(place(cluster, 60, 3, 7))) {
      heirs[replicas[0]].insert(replicas[1]);
      for (const NodeId id : replicas) {
        ++held[id];
      }
    }
    for (NodeId id(1); id.value <= 6; id = id.next()) {
      REQUIRE(heirs[id].size() == 10);
      CHECK(*heirs[id].begin() != *heirs[id].rbegin());
      CHECK(held[id] == 30);
    }
  }
}

TEST_CASE("a fenced broker never leads a new partition, and follows only for want of another") {
  ControllerBench cluster(3);
  cluster.fence(2);
  for (const test::Nodes& replicas : must(place(cluster, 6, 2))) {
    CHECK(!metadata::has(replicas, NodeId(2)));
  }
  cluster.ask(CreateTopicsRequest{{{"t", 6, 3}}});
  for (const metadata::PartitionState& state : cluster.topic().partitions) {
    CHECK(state.leader == state.replicas[0]);
    CHECK(std::ranges::is_permutation(state.in_sync, nodes({1, 3})));
  }
  CHECK(place(cluster, 1, 4).code() == ErrorCode::invalid_replication_factor);
  cluster.fence(1);
  cluster.fence(3);
  CHECK(place(cluster, 1, 1).code() == ErrorCode::invalid_replication_factor);
}

TEST_CASE("a broker that is stopping, or has cordoned off its disks, gets no new replica") {
  ControllerBench cluster(3);
  cluster.create_topic(nodes({1, 2}));
  cluster.ask_to_stop(1);
  BrokerHeartbeatRequest cordon = cluster.heartbeat(3);
  cordon.cordoned_log_dirs = cluster.broker(3).log_dirs;
  cluster.ask(cordon);
  CHECK(must(place(cluster, 2, 1)) == controller::Placement{nodes({2}), nodes({2})});
  CHECK(place(cluster, 1, 2).code() == ErrorCode::invalid_replication_factor);
}
