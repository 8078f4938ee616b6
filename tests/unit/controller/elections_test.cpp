#include "support/controller_bench.h"

using namespace beck;
using namespace beck::protocol;
using test::ControllerBench;
using test::nodes;

namespace {

constexpr int8_t preferred = 0;
constexpr int8_t unclean = 1;
constexpr int8_t recovering = 1;

ErrorCode elect(ControllerBench& cluster, int8_t type, int32_t index = 0) {
  const ElectLeadersRequest request{
      type, std::vector<ElectLeadersRequest::TopicPartitions>{{"t", {index}}}};
  return cluster.ask(request).replica_election_results[0].partition_result[0].error_code;
}

/// Of three replicas, two have to be in sync, and all have gone: 3, then 2, then the leader.
struct Outage : ControllerBench {
  Outage() : ControllerBench(3) {
    create_topic(nodes({1, 2, 3}));
    configure("min.insync.replicas", "2");
    for (const int32_t id : {3, 2, 1}) {
      fence(id);
    }
  }
};

} // namespace

TEST_CASE("a replica is eligible if it drops out while too few are in sync, until enough are") {
  ControllerBench cluster(3);
  cluster.create_topic(nodes({1, 2, 3}));
  cluster.configure("min.insync.replicas", "2");
  cluster.set_in_sync(nodes({1, 2}));
  CHECK(cluster.partition().eligible_leaders.empty());
  cluster.set_in_sync(nodes({1}));
  CHECK(cluster.partition().eligible_leaders == nodes({2}));
  SUBCASE("another catches up") {
    cluster.set_in_sync(nodes({1, 3}));
  }
  SUBCASE("the minimum changes") {
    cluster.configure("min.insync.replicas", "3");
  }
  CHECK(cluster.partition().eligible_leaders.empty());
}

TEST_CASE_FIXTURE(Outage, "with none in sync an eligible replica is elected, and no other") {
  CHECK(partition().in_sync.empty());
  CHECK(partition().eligible_leaders == nodes({1, 2}));
  CHECK(partition().last_known_eligible == nodes({1}));
  unfence(3);
  CHECK(!partition().leader.is_set());
  unfence(2);
  CHECK(partition().leader == NodeId(2));
  CHECK(partition().in_sync == nodes({2}));
  CHECK(partition().eligible_leaders == nodes({1}));
  CHECK(partition().last_known_eligible.empty());
  CHECK(partition().leader_recovery_state == 0);
}

TEST_CASE_FIXTURE(Outage, "a broker that has stopped cleanly stays eligible") {
  BrokerRegistrationRequest request = registration(2);
  request.previous_broker_epoch = broker(2).broker_epoch;
  start_broker(request);
  CHECK(partition().leader == NodeId(2));
}

TEST_CASE_FIXTURE(Outage,
                  "once all that were eligible have stopped uncleanly, the last leader leads") {
  start_broker(2);
  CHECK(partition().eligible_leaders == nodes({1}));
  CHECK(!partition().leader.is_set());
  start_broker(1);
  CHECK(partition().leader == NodeId(1));
  CHECK(partition().in_sync == nodes({1}));
  CHECK(partition().leader_recovery_state == recovering);
}

TEST_CASE_FIXTURE(Outage, "an unclean election takes any running replica, which then recovers") {
  CHECK(elect(*this, unclean) == ErrorCode::eligible_leaders_not_available);
  unfence(3);
  CHECK(controller::elect_uncleanly(situation()).empty());
  SUBCASE("on request") {
    CHECK(elect(*this, unclean) == ErrorCode::none);
  }
  SUBCASE("by the topic's setting") {
    configure("unclean.leader.election.enable", "true");
    apply(controller::elect_uncleanly(situation()));
  }
  CHECK(partition().in_sync == nodes({3}));
  CHECK(partition().eligible_leaders.empty());
  CHECK(partition().leader_recovery_state == recovering);
  CHECK(elect(*this, unclean) == ErrorCode::election_not_needed);
  set_in_sync(nodes({3}));
  CHECK(partition().leader_recovery_state == 0);
}

TEST_CASE("without eligible leaders the last replica stays in sync, and only it can lead again") {
  ControllerBench cluster(2);
  cluster.apply({FeatureLevelRecord{std::string(metadata::eligible_leaders_feature), 0}});
  cluster.create_topic(nodes({1, 2}));
  cluster.fence(1);
  cluster.fence(2);
  CHECK(cluster.partition().in_sync == nodes({2}));
  cluster.start_broker(1);
  CHECK(!cluster.partition().leader.is_set());
  cluster.start_broker(2);
  CHECK(cluster.partition().leader == NodeId(2));
}

TEST_CASE("a partition that Kafka left with only an eligible leader gets it") {
  ControllerBench cluster(1);
  cluster.quorum = {
      .self = NodeId(1), .accepts_other_nodes = false, .checks_broker_features = false};
  cluster.create_topic(nodes({1}));
  cluster.apply({PartitionChangeRecord{.partition_id = 0,
                                       .topic_id = cluster.topic().id,
                                       .isr = nodes({}),
                                       .leader = NodeId(),
                                       .eligible_leader_replicas = nodes({1}),
                                       .last_known_elr = nodes({1})}});
  cluster.start_broker(1);
  CHECK(cluster.partition().leader == NodeId(1));
  CHECK(cluster.partition().in_sync == nodes({1}));
  CHECK(cluster.partition().eligible_leaders.empty());
}

TEST_CASE("the preferred replica leads again only when asked, and once it is in sync") {
  ControllerBench cluster(3);
  cluster.create_topic(nodes({1, 3, 2}));
  CHECK(elect(cluster, preferred) == ErrorCode::election_not_needed);
  CHECK(elect(cluster, preferred, 1) == ErrorCode::unknown_topic_or_partition);
  cluster.fence(1);
  cluster.unfence(1);
  CHECK(elect(cluster, preferred) == ErrorCode::preferred_leader_not_available);
  CHECK(controller::balance_leaders(cluster.situation()).empty());
  cluster.set_in_sync(nodes({1, 2, 3}));
  CHECK(cluster.partition().leader == NodeId(3));
  SUBCASE("by a request") {
    CHECK(elect(cluster, preferred) == ErrorCode::none);
  }
  SUBCASE("by the periodic check") {
    cluster.apply(controller::balance_leaders(cluster.situation()));
  }
  CHECK(cluster.partition().leader == NodeId(1));
  CHECK(cluster.partition().leader_epoch == LeaderEpoch(2));
  const auto all = cluster.ask(ElectLeadersRequest{preferred, std::nullopt});
  CHECK(all.replica_election_results.at(0).partition_result.empty());
}
