#include "coordinator/group/group_shard.h"
#include "coordinator/runtime.h"
#include "support/shard_bench.h"

using namespace beck;
using namespace beck::coordinator;
using namespace beck::protocol;
using test::must;

namespace {

constexpr int64_t session_ms = 10'000;
constexpr int64_t retention_ms = 1'000'000;

template <class Response> using Answer = std::shared_ptr<std::optional<Result<Response>>>;

/// For one classic group.
struct Bench : test::ShardBench<GroupShard> {
  int64_t delay_ms;

  explicit Bench(int64_t initial_delay_ms = 0, int64_t max_members = 100)
      : ShardBench([=] {
          return std::make_unique<GroupShard>(
              GroupLimits{0, INT32_MAX, initial_delay_ms, max_members, 100, retention_ms, 1000});
        }),
        delay_ms(initial_delay_ms) {}

  template <class Response> Answer<Response> start(const auto& operation) {
    auto answer = std::make_shared<std::optional<Result<Response>>>();
    run([&](Effects& effects) {
      operation(Responder<Response>([answer](Result<Response> got) { *answer = got; }), effects);
    });
    return answer;
  }
  Answer<JoinGroupResponse> join(const std::string& id = "", std::optional<std::string> pod = {},
                                 Version version = 3) {
    const Bytes reads_t("\0\0\0\0\0\1\0\1t\xff\xff\xff\xff", 13);
    const JoinContext join_context{
        {"g", session_ms, 60'000, id, pod, "consumer", {{"range", reads_t}}}, version};
    return start<JoinGroupResponse>([&](auto responder, Effects& effects) {
      shard->join(join_context, std::move(responder), effects);
    });
  }
  Answer<SyncGroupResponse> sync(const JoinGroupResponse& member) {
    const SyncGroupRequest request{.group_id = "g",
                                   .generation_id = member.generation_id,
                                   .member_id = member.member_id,
                                   .assignments = {{member.member_id, "mine"}}};
    return start<SyncGroupResponse>([&](auto responder, Effects& effects) {
      shard->sync(request, std::move(responder), effects);
    });
  }
  JoinGroupResponse form(std::optional<std::string> pod = {}) {
    const auto joined = join("", pod);
    pass(delay_ms);
    const JoinGroupResponse member = must(joined->value());
    REQUIRE(must(sync(member)->value()).assignment == "mine");
    return member;
  }
  ErrorCode beat(const JoinGroupResponse& member) {
    ErrorCode code = ErrorCode::none;
    run([&](Effects& effects) {
      code = shard->heartbeat({"g", member.generation_id, member.member_id}, effects);
    });
    return code;
  }
  /// Keeps a member alive while time passes.
  void pass_with(const JoinGroupResponse& member, int64_t span_ms) {
    for (; span_ms > 0; span_ms -= session_ms / 2) {
      beat(member);
      pass(std::min(span_ms, session_ms / 2));
    }
  }
  void commit(const std::string& topic, const JoinGroupResponse& member = {}) {
    const OffsetCommitRequest request{
        "g", member.generation_id, member.member_id, {}, -1, {{topic, Uuid(), {{0, Offset(7)}}}}};
    run([&](Effects& effects) { must(shard->commit(request, 9, effects)); });
  }
  /// With the consumer protocol.
  Result<ConsumerGroupHeartbeatResponse> enter(const std::string& id,
                                               std::optional<std::string> pod = {},
                                               std::vector<std::string> topics = {"t"}) {
    ConsumerGroupHeartbeatRequest request{"g", id, 0, std::move(pod)};
    request.rebalance_timeout_ms = 60'000;
    request.subscribed_topic_names = std::move(topics);
    request.topic_partitions.emplace();
    return ask([&](Effects& effects) { return shard->heartbeat(request, 1, {}, effects); });
  }
  size_t targeted_partitions() {
    size_t count = 0;
    for (const auto& member : must(shard->consumer_group("g"))->describe(*cluster).members) {
      for (const auto& topic : member.target_assignment.topic_partitions) {
        count += topic.partitions.size();
      }
    }
    return count;
  }
  size_t topics_with_offsets() const { return shard->fetch({"g", {}, -1, std::nullopt}).size(); }
  std::string state() const {
    const auto described = shard->describe("g");
    return described ? described->group_state : "gone";
  }
};

} // namespace

TEST_CASE("a group's partition is its Java hash, made positive, modulo the count") {
  CHECK(shard_of("hello", 50) == 22);
  CHECK(shard_of("polygenelubricants", 50) == 0);
  CHECK(shard_of("hello world!", 50) == 217287203 % 50);
}

TEST_CASE("a member expires one session after its last heartbeat") {
  Bench bench;
  const auto member = bench.form();
  bench.pass(session_ms - 1);
  CHECK(bench.beat(member) == ErrorCode::none);
  bench.pass(session_ms - 1);
  CHECK(bench.state() == "Stable");
  bench.pass(1);
  CHECK(bench.state() == "Empty");
  CHECK(bench.beat(member) == ErrorCode::unknown_member_id);
}

TEST_CASE("a member that waits in JoinGroup outlives its session, and a laggard is dropped") {
  Bench bench;
  const auto laggard = bench.form();
  const auto waiting = bench.join();
  bench.pass_with(laggard, 59'999);
  CHECK(!waiting->has_value());
  bench.pass(1);
  CHECK(must(waiting->value()).members.size() == 1);
  CHECK(bench.beat(laggard) == ErrorCode::unknown_member_id);
}

TEST_CASE("a new group waits for as long as members keep arriving") {
  Bench bench(3000);
  const auto first = bench.join();
  bench.pass(2000);
  const auto second = bench.join();
  bench.pass(3999);
  CHECK(!first->has_value());
  bench.pass(1);
  CHECK(must(first->value()).members.size() == 2);
  CHECK(must(second->value()).generation_id == 1);
}

TEST_CASE("an id that was handed out holds up a rebalance until it lapses") {
  Bench bench;
  const auto member = bench.form();
  CHECK(must(bench.join("", {}, 4)->value()).error_code == ErrorCode::member_id_required);
  const auto rejoined = bench.join(member.member_id);
  CHECK(!rejoined->has_value());
  bench.pass(session_ms);
  CHECK(must(rejoined->value()).generation_id == 2);
}

TEST_CASE("a static member that misses a rebalance keeps its place until its session ends") {
  Bench bench;
  const auto absent = bench.form("pod");
  const auto waiting = bench.join();
  bench.pass_with(absent, 60'000);
  const auto leader = must(waiting->value());
  CHECK(leader.leader == leader.member_id);
  CHECK(leader.members.size() == 2);
  bench.sync(leader);
  bench.pass_with(leader, session_ms);
  CHECK(bench.beat(leader) == ErrorCode::rebalance_in_progress);
}

TEST_CASE("a full group turns a newcomer away") {
  Bench bench(0, 1);
  const auto member = bench.form();
  CHECK(must(bench.join()->value()).error_code == ErrorCode::group_max_size_reached);
  CHECK(bench.beat(member) == ErrorCode::none);
}

TEST_CASE("after a reload a stable member carries on, and one that waited is sent elsewhere") {
  Bench bench;
  const auto member = bench.form();
  bench.commit("t", member);
  const auto waiting = bench.join();
  bench.reload();
  CHECK(waiting->value().code() == ErrorCode::not_coordinator);
  CHECK(bench.beat(member) == ErrorCode::none);
  CHECK(must(bench.sync(member)->value()).assignment == "mine");
  CHECK(bench.topics_with_offsets() == 1);
  bench.pass(session_ms);
  CHECK(bench.state() == "Empty");
}

TEST_CASE("offsets that members read expire counting from when the group emptied") {
  Bench bench;
  const auto member = bench.form();
  bench.commit("t", member);
  bench.commit("unread", member);
  bench.pass_with(member, 2 * retention_ms);
  CHECK(bench.topics_with_offsets() == 1);
  bench.pass(retention_ms);
  bench.reload();
  CHECK(bench.topics_with_offsets() == 1);
  bench.pass(session_ms);
  CHECK(bench.state() == "gone");
  bench.reload();
  CHECK(bench.state() == "gone");
}

TEST_CASE("the offsets of a topic that was deleted behind the shard's back go at the next check") {
  Bench bench;
  const OffsetCommitRequest request{
      .group_id = "g",
      .topics = {{"kept", bench.set_topic("kept", 1), {{0}}}, {"deleted", Uuid{7, 7}, {{0}}}}};
  bench.run([&](Effects& effects) { must(bench.shard->commit(request, 9, effects)); });
  CHECK(bench.topics_with_offsets() == 2);
  bench.pass(1000);
  CHECK(bench.topics_with_offsets() == 1);
}

TEST_CASE("offsets without members expire counting from each commit") {
  Bench bench;
  bench.commit("early");
  bench.pass(retention_ms / 2);
  bench.commit("late");
  bench.pass(retention_ms / 2 + 1000);
  CHECK(bench.topics_with_offsets() == 1);
  bench.pass(retention_ms / 2);
  CHECK(bench.state() == "gone");
}

TEST_CASE("a classic group that still gathers, with no member left, changes its protocol") {
  Bench bench(3000);
  bench.set_topic("t", 4);
  const auto waiting = bench.join("", "pod");
  bench.run([&](Effects& effects) { bench.shard->leave({"g", "", {{"", "pod"}}}, effects); });
  REQUIRE(bench.state() == "PreparingRebalance");
  must(bench.enter("new"));
  CHECK(bench.targeted_partitions() == 4);
}

TEST_CASE("a static member that upgrades its group in mid-rebalance has the partitions assigned") {
  Bench bench;
  bench.set_topic("t", 4);
  const auto joined = bench.join("", "pod");
  bench.pass(0);
  REQUIRE(bench.state() == "CompletingRebalance");
  must(bench.enter("new", "pod"));
  CHECK(bench.targeted_partitions() == 4);
}

TEST_CASE("a group's member that takes a static member's place leaves no partition unassigned") {
  Bench bench;
  bench.set_topic("t", 4);
  must(bench.enter("a", "pod"));
  bench.pass(1000);
  must(bench.enter("b"));
  must(bench.ask([&](Effects& effects) {
    return bench.shard->heartbeat({"g", "a", -2, "pod"}, 1, {}, effects);
  }));
  bench.pass(1000);
  must(bench.enter("b", "pod"));
  CHECK(bench.targeted_partitions() == 4);
}

TEST_CASE("a subscription that is too large for one batch is refused in either kind of group") {
  std::vector<std::string> topics;
  while (topics.size() < 5000) {
    topics.push_back(fmt::format("{:0249}", topics.size()));
  }
  Bench bench;
  CHECK(bench.enter("a", {}, topics).code() == ErrorCode::invalid_request);
  CHECK(bench.log.empty());
  CHECK(ShareGroup::check({.group_id = "g", .member_id = "a", .subscribed_topic_names = topics})
            .code() == ErrorCode::invalid_request);
  topics.resize(4000);
  CHECK(bench.enter("a", {}, topics).code() == ErrorCode::none);
}
