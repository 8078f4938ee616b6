#include "support/controller_bench.h"

using namespace beck;
using namespace beck::protocol;
using test::ControllerBench;
using test::nodes;

TEST_CASE("the broker in the controller's process returns at once after a kill, in a new epoch") {
  ControllerBench cluster(1);
  cluster.quorum.self = NodeId(1);
  const BrokerHeartbeatRequest first_life = cluster.heartbeat(1);
  cluster.create_topic(nodes({1}));
  CHECK(cluster.partition().leader_epoch == LeaderEpoch(0));
  cluster.start_broker(1);
  CHECK(cluster.partition().leader == NodeId(1));
  CHECK(cluster.partition().leader_epoch > LeaderEpoch(0));
  CHECK(cluster.ask(first_life).error_code == ErrorCode::stale_broker_epoch);
}

TEST_CASE("another run of a broker waits for the last one's session, unless that stopped cleanly") {
  ControllerBench cluster(1);
  BrokerRegistrationRequest request = ControllerBench::registration(1);
  CHECK(cluster.ask(request).error_code == ErrorCode::duplicate_broker_registration);
  SUBCASE("the session runs out") {
    CHECK(cluster.sessions.expire(1, NodeId()) == NodeId(1));
  }
  SUBCASE("it names the last epoch") {
    request.previous_broker_epoch = cluster.broker(1).broker_epoch;
  }
  CHECK(cluster.ask(request).error_code == ErrorCode::none);
  CHECK(cluster.broker(1).fenced);
}

TEST_CASE("a registration that is sent again changes neither the epoch nor the fencing") {
  ControllerBench cluster;
  const BrokerRegistrationRequest request = ControllerBench::registration(1);
  cluster.start_broker(request);
  const BrokerEpoch epoch = cluster.broker(1).broker_epoch;
  CHECK(cluster.ask(request).broker_epoch == epoch);
  CHECK(!cluster.broker(1).fenced);
}

TEST_CASE("a registration needs the cluster's id, its features and directories of its own") {
  ControllerBench cluster(1);
  const auto code_after = [&](const auto& spoil) {
    BrokerRegistrationRequest request = ControllerBench::registration(2);
    spoil(request);
    return cluster.ask(request).error_code;
  };
  CHECK(code_after([](auto& request) { request.cluster_id = "other"; }) ==
        ErrorCode::inconsistent_cluster_id);
  CHECK(code_after([](auto& request) { request.log_dirs.clear(); }) ==
        ErrorCode::invalid_registration);
  CHECK(code_after([&](auto& request) { request.log_dirs = cluster.broker(1).log_dirs; }) ==
        ErrorCode::invalid_registration);
  CHECK(code_after([](auto& request) { request.features.clear(); }) ==
        ErrorCode::invalid_registration);
  CHECK(code_after([](auto& request) { request.features.pop_back(); }) ==
        ErrorCode::unsupported_version);
  CHECK(code_after([](auto& request) { --request.features[0].max_supported_version; }) ==
        ErrorCode::unsupported_version);
}

TEST_CASE("a broker stays fenced until it has read its own registration") {
  ControllerBench cluster;
  cluster.ask(ControllerBench::registration(1));
  BrokerHeartbeatRequest behind = cluster.heartbeat(1);
  behind.current_metadata_offset = behind.current_metadata_offset - 1;
  CHECK(!cluster.ask(behind).is_caught_up);
  CHECK(cluster.broker(1).fenced);
  cluster.unfence(1);
}

TEST_CASE("a stopping broker hands its partitions over, and waits until the others know") {
  ControllerBench cluster(3);
  cluster.create_topic(nodes({1, 2, 3}));
  const BrokerHeartbeatResponse first = cluster.ask_to_stop(1);
  CHECK((!first.should_shut_down && !first.is_fenced));
  CHECK(cluster.broker(1).in_controlled_shutdown);
  CHECK(cluster.partition().leader == NodeId(2));
  CHECK(cluster.partition().in_sync == nodes({2, 3}));
  CHECK(cluster.propose(cluster.proposal(nodes({1, 2, 3}))) == ErrorCode::ineligible_replica);

  cluster.ask(cluster.heartbeat(2));
  CHECK(!cluster.ask_to_stop(1).should_shut_down);
  cluster.ask(cluster.heartbeat(3));
  CHECK(cluster.ask_to_stop(1).should_shut_down);
  CHECK(cluster.broker(1).fenced);
}

TEST_CASE("a broker stops at once if it leads nothing, is fenced, or asks to be fenced too") {
  ControllerBench cluster(4);
  cluster.create_topic(nodes({1, 2, 3, 4}));
  CHECK(cluster.ask_to_stop(4).should_shut_down);
  cluster.fence(3);
  CHECK(cluster.ask_to_stop(3).should_shut_down);
  BrokerHeartbeatRequest both = cluster.heartbeat(1);
  both.want_fence = both.want_shut_down = true;
  CHECK(cluster.ask(both).should_shut_down);
  CHECK(cluster.partition().leader == NodeId(2));
  CHECK(cluster.partition().in_sync == nodes({2}));
}

TEST_CASE("the last running broker has nobody to wait for") {
  ControllerBench cluster(1);
  cluster.create_topic(nodes({1}));
  CHECK(cluster.ask_to_stop(1).should_shut_down);
  CHECK(!cluster.partition().leader.is_set());
}

TEST_CASE("sessions end one at a time, and a heartbeat of an earlier run keeps none alive") {
  ControllerBench cluster(4);
  cluster.now_ms = 5000;
  cluster.ask(cluster.heartbeat(2));
  BrokerHeartbeatRequest stale = cluster.heartbeat(3);
  stale.broker_epoch = BrokerEpoch(0);
  cluster.ask(stale);
  const NodeId spared(4);
  CHECK(!cluster.sessions.expire(0, spared));
  CHECK(cluster.sessions.expire(1, spared) == NodeId(1));
  CHECK(cluster.sessions.expire(1, spared) == NodeId(3));
  CHECK(!cluster.sessions.expire(5000, spared));
  cluster.sessions.extend(3000, 7000);
  CHECK(!cluster.sessions.expire(7000, spared));
  CHECK(cluster.sessions.expire(7001, spared) == NodeId(2));
}

TEST_CASE("a new controller gives a whole session to each unfenced broker, and none to the rest") {
  ControllerBench cluster(2);
  cluster.fence(2);
  controller::BrokerHeartbeats sessions;
  sessions.begin(cluster.image(), 9000);
  CHECK(sessions.is_live(NodeId(1)));
  CHECK(!sessions.is_live(NodeId(2)));
  CHECK(!sessions.expire(9000, NodeId()));
}

TEST_CASE("a broker can be unregistered only once it has stopped") {
  ControllerBench cluster(2);
  cluster.create_topic(nodes({2, 1}));
  const UnregisterBrokerRequest request{NodeId(1)};
  CHECK(cluster.ask(request).error_code == ErrorCode::invalid_request);
  BrokerHeartbeatRequest fenced = cluster.heartbeat(1);
  fenced.want_fence = true;
  cluster.ask(fenced);
  CHECK(cluster.ask(request).error_message.value_or("").starts_with("broker 1 is live"));
  SUBCASE("it has asked to stop") {
    cluster.ask_to_stop(1);
  }
  SUBCASE("its session has run out") {
    cluster.fence(1);
  }
  REQUIRE(cluster.ask(request).error_code == ErrorCode::none);
  CHECK(!cluster.image().brokers.contains(NodeId(1)));
  CHECK(cluster.partition().in_sync == nodes({2}));
  CHECK(cluster.ask(request).error_code == ErrorCode::broker_id_not_registered);
}

TEST_CASE("a broker that holds a partition's only replica cannot be unregistered") {
  ControllerBench cluster(3);
  SUBCASE("there is one replica") {
    cluster.create_topic(nodes({1}));
  }
  SUBCASE("the other's broker is unregistered") {
    cluster.create_topic(nodes({1, 2}));
    cluster.fence(2);
    REQUIRE(cluster.ask(UnregisterBrokerRequest{NodeId(2)}).error_code == ErrorCode::none);
  }
  SUBCASE("the other is still being added") {
    cluster.create_topic(nodes({1}));
    cluster.ask(AlterPartitionReassignmentsRequest{.topics = {{"t", {{0, nodes({2})}}}}});
    REQUIRE(cluster.partition().adding == nodes({2}));
  }
  cluster.fence(1);
  const auto answer = cluster.ask(UnregisterBrokerRequest{NodeId(1)});
  CHECK(answer.error_message.value_or("").starts_with("broker 1 holds the only replica of t-0"));
  CHECK(cluster.image().brokers.contains(NodeId(1)));
}

TEST_CASE("blocks of producer ids never overlap, across restarts too") {
  ControllerBench cluster;
  for (const int64_t first : {0, 1000}) {
    cluster.start_broker(1);
    const AllocateProducerIdsRequest request{NodeId(1), cluster.broker(1).broker_epoch};
    CHECK(cluster.ask(request).producer_id_start.value == first);
    cluster.fence(1);
  }
}
