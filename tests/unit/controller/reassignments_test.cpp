#include "support/controller_bench.h"

using namespace beck;
using namespace beck::protocol;
using test::ControllerBench;
using test::nodes;

namespace {

struct Move : ControllerBench {
  Move() : ControllerBench(5) { create_topic(nodes({1, 2, 3})); }

  ErrorCode reassign(std::optional<test::Nodes> target, bool may_change_factor = true) {
    const AlterPartitionReassignmentsRequest request{
        0, may_change_factor, {{"t", {{0, std::move(target)}}}}};
    return ask(request).responses[0].partitions[0].error_code;
  }
  bool is_under_way() { return !ask(ListPartitionReassignmentsRequest()).topics.empty(); }
};

} // namespace

TEST_CASE_FIXTURE(Move, "a move keeps the old replicas until all the new ones are in sync") {
  REQUIRE(reassign(nodes({5, 4, 3})) == ErrorCode::none);
  CHECK(partition().replicas == nodes({5, 4, 3, 1, 2}));
  CHECK(partition().adding == nodes({4, 5}));
  CHECK(partition().removing == nodes({1, 2}));
  CHECK(partition().leader_epoch == LeaderEpoch(0));
  set_in_sync(nodes({1, 2, 3, 4}));
  CHECK(is_under_way());
  CHECK(propose(proposal(nodes({1, 2, 3, 4, 5}))) == ErrorCode::new_leader_elected);
  CHECK(!is_under_way());
  CHECK(partition().replicas == nodes({5, 4, 3}));
  CHECK(partition().in_sync == nodes({3, 4, 5}));
  CHECK(partition().leader == NodeId(5));
  CHECK(partition().directories[0] == broker(5).log_dirs[0]);
}

TEST_CASE_FIXTURE(Move, "a new order takes effect at once, and leaves the leader") {
  REQUIRE(reassign(nodes({3, 2, 1})) == ErrorCode::none);
  CHECK(!is_under_way());
  CHECK(partition().replicas == nodes({3, 2, 1}));
  CHECK(partition().leader == NodeId(1));
  CHECK(partition().leader_epoch == LeaderEpoch(0));
}

TEST_CASE_FIXTURE(Move, "a move to fewer replicas waits for all that stay, and ends the epoch") {
  set_in_sync(nodes({1, 3}));
  REQUIRE(reassign(nodes({1, 2})) == ErrorCode::none);
  CHECK(is_under_way());
  set_in_sync(nodes({1, 2, 3}));
  CHECK(partition().replicas == nodes({1, 2}));
  CHECK(partition().leader == NodeId(1));
  CHECK(partition().leader_epoch == LeaderEpoch(1));
}

TEST_CASE_FIXTURE(Move, "calling a move off takes the new replicas away again") {
  CHECK(reassign(std::nullopt) == ErrorCode::no_reassignment_in_progress);
  REQUIRE(reassign(nodes({3, 4, 5})) == ErrorCode::none);
  set_in_sync(nodes({1, 2, 3, 4}));
  REQUIRE(reassign(std::nullopt) == ErrorCode::none);
  CHECK(!is_under_way());
  CHECK(partition().replicas == nodes({3, 1, 2}));
  CHECK(partition().in_sync == nodes({1, 2, 3}));
}

TEST_CASE_FIXTURE(Move, "going back to replicas that are all out of sync needs unclean elections") {
  REQUIRE(reassign(nodes({3, 4, 5})) == ErrorCode::none);
  set_in_sync(nodes({1, 4}));
  fence(1);
  CHECK(reassign(std::nullopt) == ErrorCode::invalid_replica_assignment);
  configure("unclean.leader.election.enable", "true");
  CHECK(reassign(std::nullopt) == ErrorCode::none);
  CHECK(partition().leader == NodeId(3));
  CHECK(partition().in_sync == nodes({3}));
}

TEST_CASE_FIXTURE(Move, "a move needs distinct registered brokers, and perhaps as many as before") {
  for (const auto& target : {nodes({}), nodes({1, 1, 2}), nodes({1, 2, 9})}) {
    CHECK(reassign(target) == ErrorCode::invalid_replica_assignment);
  }
  CHECK(reassign(nodes({1, 2}), false) == ErrorCode::invalid_replication_factor);
  fence(4);
  CHECK(reassign(nodes({1, 2, 4}), false) == ErrorCode::none);
  CHECK(reassign(nodes({1, 2, 5}), false) == ErrorCode::none);
}
