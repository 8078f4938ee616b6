#include "client/group/classic_group_protocol.h"
#include "client/group/member_metadata.h"

#include <doctest/doctest.h>

namespace beck::client {
namespace {

using Step = ClassicGroupProtocol::Step;
using ErrorAction = ClassicGroupProtocol::ErrorAction;

const PartitionSet both = {{"t", 0}, {"t", 1}};
const PartitionSet first_only = {{"t", 0}};

/// A member of generation 1 that owns both partitions of its topic.
struct Member {
  explicit Member(Assignor assignor) : settings{.group_id = "g", .assignors = {assignor}} {
    membership.subscribe({"t"});
    rebalance(both);
  }

  protocol::JoinGroupResponse join() {
    REQUIRE(membership.step() == Step::join);
    const auto offer = membership.join_request()->protocols.at(0);
    return {.generation_id = membership.generation() < 0 ? 1 : membership.generation() + 1,
            .protocol_name = offer.name,
            .member_id = "me",
            .members = {{"me", std::nullopt, offer.metadata}}};
  }

  protocol::SyncGroupRequest rebalance(const PartitionSet& given, bool skips_assignment = false) {
    auto response = join();
    response.skip_assignment = skips_assignment;
    REQUIRE(membership.on_joined(response));
    REQUIRE(membership.step() == Step::sync);
    auto request = membership.sync_request({{"t", 2}});
    REQUIRE(membership.on_synced(*encode_assignment(given)));
    return *request;
  }

  ConsumerSettings settings;
  ClassicGroupProtocol membership{settings};
};

TEST_CASE("an eager member gives up everything before it joins again") {
  Member member(Assignor::range);
  ClassicGroupProtocol& membership = member.membership;
  CHECK(membership.step() == Step::rest);
  CHECK(membership.on_error(ErrorCode::rebalance_in_progress) == ErrorAction::proceed);
  CHECK(membership.step() == Step::release);
  CHECK(membership.to_release() == both);
  CHECK_MESSAGE(membership.generation() == 1, "the last commit is made in the old generation");
  membership.on_released();
  const auto request = member.rebalance(first_only);
  CHECK(*decode_assignment(request.assignments.at(0).assignment) == both);
  CHECK(membership.step() == Step::rest);
  CHECK(membership.owned() == first_only);
}

TEST_CASE("a cooperative member keeps its partitions, gives up what it lost, and joins again") {
  Member member(Assignor::cooperative_sticky);
  ClassicGroupProtocol& membership = member.membership;
  membership.on_error(ErrorCode::rebalance_in_progress);
  member.rebalance(first_only);
  CHECK(membership.to_release() == PartitionSet{{"t", 1}});
  membership.on_released();
  const auto claim =
      decode_subscription(Assignor::cooperative_sticky, member.join().members.at(0).metadata);
  CHECK(claim->owned == first_only);
  CHECK(claim->generation == 2);
}

TEST_CASE("a member that was dropped has nothing to release") {
  Member member(Assignor::range);
  ClassicGroupProtocol& membership = member.membership;
  SUBCASE("and keeps its id if only the generation moved") {
    membership.on_error(ErrorCode::illegal_generation);
    CHECK(membership.member_id() == "me");
  }
  SUBCASE("and asks for a new id if it is unknown") {
    membership.on_error(ErrorCode::unknown_member_id);
    CHECK(membership.join_request()->member_id.empty());
    CHECK(membership.on_joined({.error_code = ErrorCode::member_id_required, .member_id = "new"}));
    CHECK(membership.join_request()->member_id == "new");
  }
  CHECK(membership.owned().empty());
  CHECK(membership.step() == Step::join);
}

TEST_CASE("a coordinator's move costs no rebalance, and fencing is final") {
  Member member(Assignor::range);
  ClassicGroupProtocol& membership = member.membership;
  CHECK(membership.on_error(ErrorCode::not_coordinator) == ErrorAction::find_coordinator);
  CHECK(membership.on_error(ErrorCode::coordinator_load_in_progress) == ErrorAction::retry_later);
  CHECK(membership.step() == Step::rest);
  CHECK(membership.owned() == both);
  CHECK(membership.on_error(ErrorCode::fenced_instance_id) == ErrorAction::give_up);
}

TEST_CASE("a leader rebalances when the group's topics grow, and not for others") {
  Member member(Assignor::range);
  member.membership.on_partition_counts({{"t", 2}, {"other", 5}});
  CHECK(member.membership.step() == Step::rest);
  member.membership.on_partition_counts({{"t", 3}});
  CHECK(member.membership.step() == Step::release);
}

TEST_CASE("topics that change during a rebalance call for another") {
  Member member(Assignor::cooperative_sticky);
  ClassicGroupProtocol& membership = member.membership;
  membership.on_error(ErrorCode::rebalance_in_progress);
  const auto response = member.join();
  membership.subscribe({"t", "u"});
  REQUIRE(membership.on_joined(response));
  REQUIRE(membership.on_synced(*encode_assignment(both)));
  CHECK(membership.step() == Step::join);
}

TEST_CASE("a returning static leader assigns nothing") {
  Member member(Assignor::range);
  member.membership.on_error(ErrorCode::unknown_member_id);
  CHECK(member.rebalance(both, true).assignments.empty());
  CHECK(member.membership.group_topics() == std::set<std::string>{"t"});
}

} // namespace
} // namespace beck::client
