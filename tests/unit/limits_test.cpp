#include "coordinator/group/group_shard.h"
#include "storage/producer_state.h"
#include "support/controller_bench.h"
#include "support/shard_bench.h"

// The numbers of docs/limits.md that take too long to reach through a socket.

using namespace beck;
using namespace beck::coordinator;
using namespace beck::protocol;
using test::must;

namespace {

constexpr int32_t session_ms = 10'000;

bool names(const std::optional<std::string>& message, std::string_view limit) {
  return message.value_or("").find(limit) != std::string::npos;
}

struct Groups : test::ShardBench<GroupShard> {
  explicit Groups(const Properties& settings = {})
      : ShardBench(
            [settings] {
              return std::make_unique<GroupShard>(GroupLimits::from({.fixed = settings}));
            },
            settings) {}

  /// Nothing while it waits for the others.
  std::optional<ErrorCode> join(const std::string& group, Version version = 3) {
    const auto code = std::make_shared<std::optional<ErrorCode>>();
    const JoinContext join_context{
        {group, session_ms, session_ms, "", {}, "consumer", {{"range", ""}}}, version};
    run([&](Effects& effects) {
      shard->join(join_context,
                  Responder<JoinGroupResponse>([code](Result<JoinGroupResponse> answer) {
                    *code = answer ? answer->error_code : answer.code();
                  }),
                  effects);
    });
    return *code;
  }
  ErrorCode commit(const std::string& group) {
    const OffsetCommitRequest request{group, -1, "", {}, -1, {{"t", Uuid(), {{0, Offset(7)}}}}};
    return ask([&](Effects& effects) { return shard->commit(request, 9, effects).code(); });
  }
  Result<ConsumerGroupHeartbeatResponse> enter(const std::string& group) {
    ConsumerGroupHeartbeatRequest request{group, "newcomer", 0};
    request.rebalance_timeout_ms = session_ms;
    request.subscribed_topic_names = std::vector<std::string>{"t"};
    request.topic_partitions.emplace();
    return ask([&](Effects& effects) { return shard->heartbeat(request, 1, {}, effects); });
  }
  void load_members(const std::string& group, int count) {
    GroupMetadataValue stored{"consumer", 1, "range", "0"};
    for (int number = 0; number < count; ++number) {
      stored.members.push_back({std::to_string(number), {}, "", "", session_ms, session_ms});
    }
    log.push_back(encode_change(GroupChange{group, stored}));
    reload();
  }
};

} // namespace

TEST_CASE("a cluster grows to a million partitions and no further, and keeps any more") {
  test::ControllerBench cluster(1);
  cluster.create_topic(test::nodes({1}));
  const auto grow_to = [&](int32_t count) {
    must(cluster.builder.apply(cluster.image().end_offset + count,
                               PartitionRecord{count - 1, cluster.topic().id}));
  };
  grow_to(999'997);
  const auto created = cluster.ask(CreateTopicsRequest{{{"a", 2, 1}, {"b", 2, 1}}}).topics;
  CHECK(created[0].error_code == ErrorCode::none);
  CHECK(created[1].error_code == ErrorCode::policy_violation);
  CHECK(names(created[1].error_message, "at most 1000000 partitions"));
  const auto extend = [&](int32_t count) {
    return cluster.ask(CreatePartitionsRequest{{{"a", count, std::nullopt}}}).results[0].error_code;
  };
  CHECK(extend(4) == ErrorCode::policy_violation);
  CHECK(extend(3) == ErrorCode::none);
  grow_to(1'000'001);
  CHECK(cluster.topic().partitions.size() == 1'000'001);
  CHECK(extend(4) == ErrorCode::policy_violation);
}

TEST_CASE("a shard with 100,000 groups makes no other of any kind, and loads any more") {
  Groups groups;
  const auto store = [&](const std::string& id) {
    const Record record = encode_change(OffsetChange{id, {"t", 0}, OffsetCommitValue()});
    return groups.shard->apply(record.key, record.value);
  };
  for (int number = 1; number < 100'000; ++number) {
    BECK_INVARIANT(store(std::to_string(number)));
  }
  CHECK(groups.commit("last") == ErrorCode::none);
  CHECK(groups.commit("new") == ErrorCode::policy_violation);
  CHECK(groups.join("new") == ErrorCode::policy_violation);
  CHECK(names(groups.enter("new").error().message, "100000 groups"));
  CHECK(groups.shard->share_group("new", true).code() == ErrorCode::policy_violation);
  StreamsGroupHeartbeatRequest streams{"new", "newcomer", 0};
  streams.rebalance_timeout_ms = session_ms;
  streams.topology.emplace();
  streams.active_tasks = streams.standby_tasks = streams.warmup_tasks.emplace();
  groups.run([&](Effects& effects) {
    CHECK(groups.shard->heartbeat(streams, {}, effects).code() == ErrorCode::policy_violation);
  });

  must(store("stored"));
  CHECK(groups.commit("stored") == ErrorCode::none);
  CHECK(groups.enter("last").code() == ErrorCode::none);
}

TEST_CASE("a group takes 20,000 members unless a setting says more, and loads any more") {
  Groups groups;
  groups.load_members("g", 20'001);
  CHECK(must(groups.shard->describe("g")).members.size() == 20'001);
  CHECK(groups.join("g") == ErrorCode::group_max_size_reached);
  groups.load_members("h", 19'999);
  CHECK(groups.join("h") == std::nullopt);
  CHECK(groups.cluster->config_of("g").consumer.max_members == 20'000);
  CHECK(groups.cluster->config_of("g").streams.max_members == 20'000);

  Groups larger(Properties{{"group.max.size", "30000"}, {"group.consumer.max.size", "30000"}});
  larger.load_members("g", 20'001);
  CHECK(larger.join("g") == std::nullopt);
  CHECK(larger.cluster->config_of("g").consumer.max_members == 30'000);
}

TEST_CASE("a classic group hands out 20,000 ids that nobody has used yet") {
  Groups groups;
  int promised = 0;
  while (promised <= 20'000 && groups.join("g", 5) == ErrorCode::member_id_required) {
    ++promised;
  }
  CHECK(promised == 20'000);
  groups.pass(session_ms + 1);
  CHECK(groups.join("g", 5) == ErrorCode::member_id_required);
}

TEST_CASE("a partition takes a million producers until some expire, and loads any more") {
  std::vector<storage::ProducerSnapshotEntry> snapshot(999'999);
  for (int64_t id = 0; auto& entry : snapshot) {
    entry = {.producer_id = ProducerId(id++), .epoch = ProducerEpoch(0), .timestamp = 0};
  }
  storage::ProducerState producers(snapshot);
  const auto first_of = [](int64_t id) {
    return test::batch_of(
        1, "value", 1000,
        {.producer_id = ProducerId(id), .producer_epoch = ProducerEpoch(0), .base_sequence = 0});
  };
  const auto check = [&](int64_t id) {
    return producers.check(record::Batch(first_of(id).view()));
  };
  must(check(2'000'000));
  producers.apply(record::Batch(first_of(2'000'000).view()));
  CHECK(check(2'000'001).code() == ErrorCode::policy_violation);
  CHECK(names(check(2'000'001).error().message, "1000000 producer ids"));
  must(check(5));

  producers.apply(record::Batch(first_of(2'000'001).view()));
  must(check(2'000'001));
  producers.expire(1);
  must(check(2'000'002));
}
