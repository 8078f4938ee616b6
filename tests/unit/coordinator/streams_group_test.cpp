#include "coordinator/group/group_shard.h"
#include "protocol/codec.h"
#include "support/shard_bench.h"

#include <random>

using namespace beck;
using namespace beck::coordinator;
using namespace beck::protocol;
using test::must;

namespace {

using Heartbeat = StreamsGroup::Heartbeat;

constexpr int32_t session_ms = 45'000;
constexpr int32_t rebalance_ms = 60'000;
constexpr int64_t retention_ms = 1'000'000;

Topology counting() {
  return {0,
          {{.subtopology_id = "0", .source_topics = {"in"}, .repartition_sink_topics = {"words"}},
           {.subtopology_id = "1",
            .state_changelog_topics = {{"counts"}},
            .repartition_source_topics = {{"words"}}}}};
}

Heartbeat beat_of(const std::string& id, int32_t epoch, const AssignedTasks& owned) {
  TasksByRole tasks = by_role(owned);
  return {.group_id = "g",
          .member_id = id,
          .member_epoch = epoch,
          .rebalance_timeout_ms = rebalance_ms,
          .topology = epoch == 0 ? std::optional(counting()) : std::nullopt,
          .active_tasks = std::move(tasks.active_tasks),
          .standby_tasks = std::move(tasks.standby_tasks),
          .warmup_tasks = std::move(tasks.warmup_tasks)};
}

struct Bench : test::ShardBench<GroupShard> {
  explicit Bench(Properties settings = {{"group.streams.initial.rebalance.delay.ms", "0"}})
      : ShardBench(
            [] {
              return std::make_unique<GroupShard>(
                  GroupLimits{0, INT32_MAX, 0, 100, 100, retention_ms, retention_ms / 10});
            },
            std::move(settings)) {
    for (const char* name : {"in", "words", "counts"}) {
      set_topic(name, 4);
    }
  }

  Result<StreamsGroup::Answer> send(const Heartbeat& request) {
    BECK_ASSIGN(auto outcome,
                ask([&](Effects& effects) { return shard->heartbeat(request, {}, effects); }));
    return std::move(outcome.answer);
  }

  StreamsGroup::Description describe() const { return must(shard->streams_group("g"))->describe(); }
};

/// A stream thread, which goes by what it has heard.
struct Client {
  std::string id;
  std::string process;
  int32_t epoch = 0;
  AssignedTasks owned;
  /// What it was last told to have, and takes its time to reach.
  AssignedTasks told;
};

class Simulation {
public:
  explicit Simulation(unsigned seed)
      : random_(seed), bench_({{"group.streams.num.standby.replicas", std::to_string(seed % 3)}}) {}

  void disturb() {
    const auto choice = random_() % 100;
    const auto some =
        clients_.begin() + static_cast<ptrdiff_t>(random_() % std::max<size_t>(clients_.size(), 1));
    if (clients_.empty() || (choice < 8 && clients_.size() < 7)) {
      clients_.push_back({std::to_string(++last_id_), std::to_string(random_() % 3)});
      beat(clients_.back(), false);
    } else if (choice < 10) {
      static_cast<void>(bench_.send(beat_of(some->id, -1, {})));
      clients_.erase(some);
    } else if (choice < 12) {
      clients_.erase(some);
    } else if (choice < 13) { // The group is not ready until all three have grown.
      bench_.set_topic("in", ++size_);
    } else if (choice < 18) {
      grow_internal_topics();
    } else if (choice < 21) {
      reload();
    } else if (choice < 35) {
      bench_.pass(static_cast<int64_t>(random_() % 6000));
    } else if (choice < 60) {
      some->owned = some->told;
    } else {
      beat(*some, choice < 66);
    }
    check_exclusion();
  }

  void settle() {
    grow_internal_topics();
    // Long enough for those that have died, or have missed a revocation, to be removed.
    for (int round = 0; round < 16; ++round) {
      bench_.pass(session_ms / 3);
      for (Client& client : clients_) {
        beat(client, false);
        client.owned = client.told;
        check_exclusion();
      }
    }
    if (clients_.empty()) {
      return;
    }
    const auto group = bench_.describe();
    REQUIRE(group.group_state == "Stable");
    REQUIRE(group.members.size() == clients_.size());
    int32_t running = 0;
    for (const Client& client : clients_) {
      running += static_cast<int32_t>(
          std::ranges::count(client.owned, AssignedTask::Role::active, &AssignedTask::role));
    }
    REQUIRE(running == 2 * size_);
  }

private:
  void grow_internal_topics() {
    bench_.set_topic("words", size_);
    bench_.set_topic("counts", size_);
  }

  void beat(Client& client, bool loses_answer) {
    Heartbeat request = beat_of(client.id, client.epoch, client.owned);
    request.process_id = client.process;
    // A member confirms an assignment only once it has all of it, and then has nothing else.
    if (client.owned != client.told) {
      request.active_tasks = request.standby_tasks = request.warmup_tasks = std::nullopt;
    }
    const auto answer = bench_.send(request);
    if (!answer) {
      REQUIRE((answer.code() == ErrorCode::unknown_member_id ||
               answer.code() == ErrorCode::fenced_member_epoch));
      client = {client.id, client.process};
    } else if (!loses_answer) {
      client.epoch = answer->member_epoch;
      if (answer->active_tasks) {
        client.told = to_duties({*answer->active_tasks, *answer->standby_tasks});
      }
    }
  }

  /// What is in the log is all that the group is.
  void reload() {
    const auto state = [&] {
      auto group = bench_.describe();
      group.topology.reset(); // Its partition counts come back with the next heartbeat.
      return must(encode(StreamsGroupDescribeResponse{0, {group}}, 0));
    };
    const Bytes before = state();
    if (random_() % 2 == 0) {
      bench_.compact();
    }
    bench_.reload();
    REQUIRE(state() == before);
  }

  /// A client that has been removed is fenced by its commits, so it does not count.
  void check_exclusion() {
    const auto members = bench_.describe().members;
    std::set<TaskId> running;
    std::set<std::pair<std::string, TaskId>> open;
    for (const Client& client : clients_) {
      if (std::ranges::count(members, client.id,
                             &StreamsGroupDescribeResponse::Member::member_id) == 0) {
        continue;
      }
      AssignedTasks duties = client.owned;
      duties.insert(client.told.begin(), client.told.end());
      for (const auto& [role, task] : duties) {
        REQUIRE((role != AssignedTask::Role::active || running.insert(task).second));
        REQUIRE(open.emplace(client.process, task).second);
      }
    }
  }

  std::mt19937 random_;
  Bench bench_;
  std::vector<Client> clients_;
  int32_t size_ = 4;
  int last_id_ = 0;
};

} // namespace

TEST_CASE("a streams group never runs a task twice, and always settles") {
  for (unsigned seed = 0; seed < 12; ++seed) {
    INFO("seed ", seed);
    Simulation simulation(seed);
    for (int step = 1; step <= 500; ++step) {
      INFO("step ", step);
      simulation.disturb();
      if (step % 250 == 0) {
        simulation.settle();
      }
    }
  }
}

TEST_CASE("the first members of a streams group share one assignment") {
  Bench bench(Properties{});
  for (const char* id : {"a", "b"}) {
    const auto answer = must(bench.send(beat_of(id, 0, {})));
    CHECK(answer.active_tasks->empty());
    CHECK(answer.status->at(0).status_code == Condition::assignment_delayed);
    bench.pass(1499);
  }
  CHECK(bench.describe().group_state == "Assigning");
  bench.pass(2);
  CHECK(bench.describe().group_state == "Reconciling");
  CHECK(to_duties({*must(bench.send(beat_of("a", 1, {}))).active_tasks}).size() == 4);
}

TEST_CASE("a topology that Kafka could not load is refused, and leaves no group") {
  std::vector<Topology> flawed(7, counting());
  flawed[0].epoch = -1;
  flawed[1].subtopologies[1].subtopology_id = "0";
  flawed[2].subtopologies[0].copartition_groups = {{.source_topics = {1}}};
  flawed[3].subtopologies[1].copartition_groups = {{.repartition_source_topics = {-1}}};
  flawed[4].subtopologies[1].repartition_source_topics[0].partitions = -1;
  flawed[5].subtopologies[1].state_changelog_topics[0].topic_configs = {{"k", "1"}, {"k", "2"}};
  flawed[6].subtopologies[1].repartition_source_topics = {{"huge", INT32_MAX}};
  Bench bench;
  for (const Topology& topology : flawed) {
    Heartbeat request = beat_of("a", 0, {});
    request.topology = topology;
    CHECK(bench.send(request).code() == ErrorCode::streams_invalid_topology);
  }
  Heartbeat request = beat_of("a", 0, {});
  request.topology->subtopologies[0].source_topics.assign(5000, std::string(200, 't'));
  CHECK(bench.send(request).code() == ErrorCode::invalid_request);
  CHECK(bench.log.empty());
  CHECK(bench.shard->list({}).empty());
}

TEST_CASE("an endpoint is listed once, with the tasks of all its threads") {
  Bench bench(Properties{});
  const auto beat = [&](const std::string& id, int32_t epoch) {
    Heartbeat request = beat_of(id, epoch, {});
    request.user_endpoint = {"host", 80};
    return must(bench.send(request));
  };
  beat("a", 0);
  beat("b", 0);
  bench.pass(3000);
  beat("a", 1);
  const auto endpoints = *beat("b", 1).partitions_by_user_endpoint;
  REQUIRE(endpoints.size() == 1);
  REQUIRE(endpoints[0].active_partitions.size() == 2);
  CHECK(endpoints[0].active_partitions[1].topic == "words");
  CHECK(endpoints[0].active_partitions[1].partitions == std::vector{0, 1, 2, 3});
}

TEST_CASE("a source topic that is named many times is listed once for an endpoint") {
  Bench bench;
  Heartbeat request = beat_of("a", 0, {});
  request.user_endpoint = {"host", 80};
  request.topology->subtopologies[0].source_topics.assign(100, "in");
  const auto endpoints = *must(bench.send(request)).partitions_by_user_endpoint;
  CHECK(endpoints.at(0).active_partitions.size() == 2);
}

TEST_CASE("a process id, which is kept with each of its tasks, cannot be long") {
  Bench bench;
  Heartbeat request = beat_of("a", 0, {});
  request.process_id = std::string(256, 'p');
  CHECK(bench.send(request).code() == ErrorCode::invalid_request);
  request.process_id->pop_back();
  CHECK(bench.send(request).code() == ErrorCode::none);
}

// This takes minutes if the work grows with the product of two of its lists.
TEST_CASE("a topology with a long chain and many joins is laid out without a stall") {
  constexpr size_t links = 900;
  constexpr size_t many = 20'000;
  Topology topology;
  Topology::Subtopology joins{.subtopology_id = "joins"};
  Topology::Subtopology tail{.subtopology_id = "tail"};
  Topology::Subtopology end{.subtopology_id = "end", .repartition_source_topics = {{"link0"}}};
  for (size_t i = 0; i < many; ++i) {
    joins.repartition_source_topics.push_back({fmt::format("f{}", i), 2});
    joins.copartition_groups.push_back({.repartition_source_topics = {0}});
    tail.repartition_source_topics.push_back({fmt::format("t{}", i)});
    end.repartition_sink_topics.push_back(fmt::format("t{}", i));
  }
  topology.subtopologies = {joins, tail, end};
  for (size_t i = 0; i < links; ++i) {
    topology.subtopologies.push_back(
        {.subtopology_id = std::to_string(i),
         .repartition_sink_topics = {fmt::format("link{}", i)},
         .repartition_source_topics = {{fmt::format("link{}", i + 1), i + 1 == links ? 2 : 0}}});
  }
  const Bench bench;
  must(check_topology(topology));
  const TopologyLayout layout = must(lay_out(topology, bench.cluster->image()));
  CHECK(layout.missing_topics.size() == 2 * many + links + 1);
  CHECK(layout.workloads.at("tail").task_count == 2);
}

TEST_CASE("a member that has lost the answer with its tasks is told them again") {
  Bench bench;
  const auto lost = must(bench.send(beat_of("a", 0, {})));
  const AssignedTasks all = to_duties({*lost.active_tasks});
  CHECK(to_duties({*must(bench.send(beat_of("a", lost.member_epoch, {}))).active_tasks}) == all);
  CHECK(!must(bench.send(beat_of("a", lost.member_epoch, all))).active_tasks);
}

TEST_CASE("a full streams group refuses only new members") {
  Bench bench(Properties{{"group.streams.max.size", "1"}});
  must(bench.send(beat_of("a", 0, {})));
  CHECK(bench.send(beat_of("b", 0, {})).code() == ErrorCode::group_max_size_reached);
  CHECK(bench.send(beat_of("a", 0, {})).code() == ErrorCode::none);
}

TEST_CASE("a streams group keeps its offsets while it runs, and expires with them afterwards") {
  Bench bench;
  const int32_t epoch = must(bench.send(beat_of("a", 0, {}))).member_epoch;
  const OffsetCommitRequest commit{.group_id = "g",
                                   .generation_id_or_member_epoch = epoch,
                                   .member_id = "a",
                                   .topics = {{.name = "words", .partitions = {{0, Offset(7)}}}}};
  must(bench.ask([&](Effects& effects) { return bench.shard->commit(commit, 9, effects); }));
  for (int64_t passed_ms = 0; passed_ms < 2 * retention_ms; passed_ms += session_ms / 2) {
    bench.pass(session_ms / 2);
    must(bench.send(beat_of("a", epoch, {})));
  }
  CHECK(bench.shard->fetch({.group_id = "g", .topics = std::nullopt}).size() == 1);
  bench.pass(retention_ms);
  CHECK(bench.shard->list({}).empty());
  bench.compact();
  CHECK(std::ranges::none_of(bench.log, [](const Record& each) { return each.value.has_value(); }));
}
