#include "support/controller_bench.h"

using namespace beck;
using namespace beck::protocol;
using test::ControllerBench;
using test::nodes;

TEST_CASE("a change of the in-sync set raises the partition's epoch, and not the leader's") {
  ControllerBench cluster(3);
  cluster.create_topic(nodes({1, 2, 3}));
  const auto answer = cluster.ask(cluster.proposal(nodes({1, 3}))).topics[0].partitions[0];
  CHECK(answer.error_code == ErrorCode::none);
  CHECK(answer.isr == nodes({1, 3}));
  CHECK(answer.leader_epoch == LeaderEpoch(0));
  CHECK(answer.partition_epoch == 1);
  CHECK(cluster.partition().in_sync == answer.isr);
  cluster.set_in_sync(nodes({1, 3}));
  CHECK(cluster.partition().partition_epoch == 1);
}

TEST_CASE("before 3.6 a shrinking in-sync set raises the leader's epoch too") {
  ControllerBench cluster(2);
  cluster.create_topic(nodes({1, 2}));
  cluster.apply({FeatureLevelRecord{"metadata.version", 11}});
  cluster.set_in_sync(nodes({1}));
  cluster.set_in_sync(nodes({1, 2}));
  CHECK(cluster.partition().leader_epoch == LeaderEpoch(1));
}

TEST_CASE("a proposal of an in-sync set is refused with Kafka's code for what is wrong") {
  using enum ErrorCode;
  ControllerBench cluster(4);
  cluster.create_topic(nodes({1, 2, 3}));
  cluster.fence(1);
  AlterPartitionRequest request = cluster.proposal(nodes({2}));
  AlterPartitionRequest::PartitionData& data = request.topics[0].partitions[0];
  const auto code_with = [&](auto& field, auto value) {
    const auto sound = std::exchange(field, value);
    const ErrorCode code = cluster.propose(request);
    field = sound;
    return code;
  };
  CHECK(code_with(request.broker_epoch, BrokerEpoch(0)) == stale_broker_epoch);
  CHECK(code_with(request.topics[0].topic_id, Uuid{9, 9}) == unknown_topic_id);
  CHECK(code_with(data.partition_index, 1) == unknown_topic_or_partition);
  CHECK(code_with(data.leader_epoch, LeaderEpoch(0)) == fenced_leader_epoch);
  CHECK(code_with(data.leader_epoch, LeaderEpoch(2)) == not_controller);
  CHECK(code_with(data.partition_epoch, 0) == invalid_update_version);
  CHECK(code_with(data.partition_epoch, 2) == not_controller);
  CHECK(code_with(data.leader_recovery_state, int8_t{1}) == invalid_request);
  CHECK(code_with(data.new_isr_with_epochs[0].broker_epoch, BrokerEpoch(0)) == ineligible_replica);
  CHECK(cluster.propose(cluster.proposal(nodes({1, 2}))) == ineligible_replica);
  for (const auto& in_sync : {nodes({3}), nodes({2, 2}), nodes({2, 4})}) {
    CHECK(cluster.propose(cluster.proposal(in_sync)) == invalid_request);
  }
  request.broker_id = NodeId(3);
  CHECK(code_with(request.broker_epoch, cluster.broker(3).broker_epoch) == invalid_request);
  CHECK(cluster.partition().in_sync == nodes({2, 3}));
}

TEST_CASE("a replica that is said to be on a lost disk neither leads nor is in sync") {
  ControllerBench cluster(2);
  cluster.create_topic(nodes({1, 2}));
  constexpr Uuid lost{0, 2};
  cluster.ask(AssignReplicasToDirsRequest{
      NodeId(1), cluster.broker(1).broker_epoch, {{lost, {{cluster.topic().id, {{0}}}}}}});
  CHECK(cluster.partition().directories[0] == lost);
  CHECK(cluster.partition().leader == NodeId(2));
  CHECK(cluster.partition().in_sync == nodes({2}));
}
