#include "controller/unclean_recovery.h"
#include "support/controller_bench.h"
#include "support/crash_scenarios.h"

#include <algorithm>

using namespace beck;
using namespace beck::protocol;
using test::ControllerBench;
using test::nodes;

namespace {

constexpr int64_t session_ms = 9000;
constexpr int64_t timeout_ms = 300'000;

struct Log {
  int32_t last_epoch = -1;
  int64_t end = 0;
  int32_t led_epoch = -1;
};

/// Three replicas, whose brokers have all died. Broker 1 was the last to lead, and 2 the last to
/// follow.
struct Blackout : ControllerBench {
  const test::WithoutWarnings quiet;
  controller::UncleanRecoveries recoveries;

  explicit Blackout(bool has_eligible_leaders = true, const std::string& min_in_sync = "2")
      : ControllerBench(3) {
    if (!has_eligible_leaders) {
      apply({FeatureLevelRecord{std::string(metadata::eligible_leaders_feature), 0}});
    }
    create_topic(nodes({1, 2, 3}));
    configure("min.insync.replicas", min_in_sync);
    for (const int32_t id : {3, 2, 1}) {
      fence(id);
    }
  }

  int32_t leader() const { return partition().leader.value; }
  int32_t leader_after(int64_t span_ms) {
    apply(recoveries.elect(situation(), now_ms += span_ms));
    return leader();
  }

  BrokerHeartbeatRequest report(int32_t id, Log log) const {
    BrokerHeartbeatRequest request = heartbeat(id);
    request.log_ends = {{{.topic_id = topic().id,
                          .leader_epoch = partition().leader_epoch,
                          .last_epoch = LeaderEpoch(log.last_epoch),
                          .led_epoch = LeaderEpoch(log.led_epoch),
                          .end_offset = Offset(log.end)}}};
    return request;
  }
  /// Each of these gives the leader afterwards.
  int32_t tell(const BrokerHeartbeatRequest& request) {
    ask(request);
    return leader_after(0);
  }
  int32_t restart(int32_t id, Log log) {
    ask(registration(id));
    return tell(report(id, log));
  }
  int32_t restart_as_apache(int32_t id) {
    ask(registration(id));
    return tell(heartbeat(id));
  }
  void register_on_new_disk(int32_t id) {
    const Uuid directory{2, static_cast<uint64_t>(id)};
    BrokerRegistrationRequest request = registration(id);
    request.log_dirs = {directory};
    request.previous_broker_epoch = broker(id).broker_epoch; // As when one of several is taken out.
    ask(request);
    ask(AssignReplicasToDirsRequest{
        NodeId(id), broker(id).broker_epoch, {{directory, {{topic().id, {{0}}}}}}});
  }
};

void for_each_kind_of_cluster(const auto& check) {
  for (const bool has_eligible_leaders : {true, false}) {
    for (const char* min_in_sync : {"1", "2"}) {
      CAPTURE(has_eligible_leaders);
      CAPTURE(*min_in_sync);
      Blackout cluster(has_eligible_leaders, min_in_sync);
      check(cluster);
    }
  }
}

} // namespace

TEST_CASE("the most complete log leads once all have reported, in every order of return") {
  const std::pair<std::array<Log, 3>, int32_t> cases[] = {
      {{Log{}, {0, 60}, {0, 50}}, 2},       // The last leader is empty.
      {{Log{0, 30}, {0, 50}, {0, 60}}, 3},  // It is an older copy.
      {{Log{0, 90}, {1, 60}, {0, 70}}, 2},  // The latest epoch beats the longest log.
      {{Log{0, 60}, {0, 60}, {0, 60}}, 1},  // Of equals, the last leader.
      {{Log{0, 30}, {0, 40}, {-1, 60}}, 3}, // Retention has emptied the one that had the most.
      {{Log{0, 70}, {0, 40}, {-1, 60}}, 1}, // Or one that had not.
      {{Log{}, {0, 60, 2}, {1, 70}}, 2},    // It has led since, and may have committed its records.
      {{Log{}, {0, 60, 2}, {0, 70}}, 3},    // Another has all of those, and more.
      {{Log{}, {}, {}}, 1}};
  for (const auto& [all_logs, best] : cases) {
    std::array order{1, 2, 3};
    do {
      for_each_kind_of_cluster([&, &logs = all_logs, expected = best](Blackout& cluster) {
        for (const int32_t id : order) {
          CHECK(cluster.restart(id, logs[id - 1]) == (id == order.back() ? expected : -1));
        }
        CHECK(cluster.partition().in_sync == nodes({expected}));
      });
    } while (std::next_permutation(order.begin(), order.end()));
  }
}

TEST_CASE("the last leader leads at once after a clean stop") {
  for_each_kind_of_cluster([](Blackout& cluster) {
    BrokerRegistrationRequest request = ControllerBench::registration(1);
    request.previous_broker_epoch = cluster.broker(1).broker_epoch;
    cluster.ask(request);
    CHECK(cluster.tell(cluster.report(1, {0, 60})) == 1);
  });
}

TEST_CASE("a replica whose directory is gone is not complete, even after a clean stop") {
  for_each_kind_of_cluster([](Blackout& cluster) {
    cluster.register_on_new_disk(1);
    CHECK(cluster.tell(cluster.report(1, {})) == -1);
    CHECK(cluster.restart(3, {0, 50}) == -1);
    CHECK(cluster.leader_after(timeout_ms) == -1);
    CHECK(cluster.restart(2, {0, 60}) == 2);
  });
}

TEST_CASE_FIXTURE(Blackout,
                  "a replica that stays down is waited for a session, if two have records") {
  restart(1, {0, 50});
  restart(2, {0, 60});
  CHECK(leader_after(session_ms - 1) == -1);
  SUBCASE("it has no session") {
    CHECK(leader_after(1) == 2);
  }
  SUBCASE("it is loading its logs") {
    ask(registration(3));
    BrokerHeartbeatRequest loading = heartbeat(3);
    loading.want_fence = true;
    loading.log_ends.emplace();
    ask(loading);
    CHECK(leader_after(timeout_ms - session_ms) == -1);
    CHECK(leader_after(1) == 2);
  }
}

TEST_CASE("where one replica could commit alone, an absent one is waited for until the timeout") {
  for (const bool has_eligible_leaders : {true, false}) {
    Blackout cluster(has_eligible_leaders, has_eligible_leaders ? "1" : "2");
    cluster.restart(1, {0, 50});
    cluster.restart(2, {0, 50});
    CHECK(cluster.leader_after(timeout_ms - 1) == -1);
    CHECK(cluster.restart(3, {0, 60}) == 3);
  }
}

TEST_CASE("the last leader alone leads after the timeout, unless it is empty") {
  for (const int64_t end : {0, 60}) {
    Blackout cluster(true, "1");
    cluster.restart(1, {end > 0 ? 0 : -1, end});
    CHECK(cluster.leader_after(timeout_ms - 1) == -1);
    CHECK(cluster.leader_after(1) == (end > 0 ? 1 : -1));
  }
}

TEST_CASE_FIXTURE(Blackout, "no timeout elects another while the last leader has not reported") {
  ask(registration(1));
  restart(2, {0, 60});
  restart(3, {0, 60});
  CHECK(leader_after(timeout_ms) == -1);
}

TEST_CASE_FIXTURE(Blackout, "a report counts only in its leader epoch and its broker's run") {
  restart(1, {0, 50});
  ask(registration(3));
  BrokerHeartbeatRequest request = report(3, {0, 70});
  request.want_fence = true;
  SUBCASE("it is of an earlier epoch") {
    request.log_ends->front().leader_epoch = LeaderEpoch(0);
    ask(request);
  }
  SUBCASE("the broker has registered again") {
    ask(request);
    BrokerRegistrationRequest again = registration(3);
    again.previous_broker_epoch = broker(3).broker_epoch;
    ask(again);
  }
  CHECK(restart(2, {0, 60}) == -1);
  CHECK(tell(report(3, {})) == 2);
}

TEST_CASE_FIXTURE(Blackout, "the most complete replica is waited for while it is fenced") {
  restart(1, {0, 50});
  restart(3, {0, 50});
  ask(registration(2));
  BrokerHeartbeatRequest request = report(2, {0, 60});
  request.want_fence = true;
  CHECK(tell(request) == -1);
  CHECK(tell(report(2, {0, 60})) == 2);
}

TEST_CASE("an unclean election takes the most complete of those that have reported") {
  Blackout cluster(true, "1");
  cluster.restart(2, {0, 50});
  cluster.restart(3, {0, 60});
  SUBCASE("on request") {
    cluster.ask(ElectLeadersRequest{1, std::nullopt});
  }
  SUBCASE("by the topic's setting") {
    cluster.configure("unclean.leader.election.enable", "true");
    cluster.apply(controller::elect_uncleanly(cluster.situation()));
  }
  CHECK(cluster.leader() == 3);
}

TEST_CASE("a last leader that cannot report leads as in Kafka, but not from a new directory") {
  for_each_kind_of_cluster([](Blackout& cluster) {
    cluster.restart_as_apache(2);
    CHECK(cluster.restart_as_apache(1) == 1);
  });
  for_each_kind_of_cluster([](Blackout& cluster) {
    cluster.restart_as_apache(2);
    cluster.restart_as_apache(3);
    cluster.register_on_new_disk(1);
    CHECK(cluster.tell(cluster.heartbeat(1)) == -1);
    CHECK(cluster.leader_after(timeout_ms) == -1);
  });
}

TEST_CASE_FIXTURE(Blackout,
                  "beside a replica that cannot report, an empty last leader never leads") {
  restart_as_apache(2);
  SUBCASE("the last leader has records") {
    restart(3, {0, 60});
    CHECK(restart(1, {0, 50}) == 3);
  }
  SUBCASE("only the other can have any") {
    restart(3, {});
    CHECK(restart(1, {}) == 2);
  }
  SUBCASE("either of the others can have the most") {
    restart(3, {0, 60});
    CHECK(restart(1, {}) == -1);
  }
}

TEST_CASE("a partition's only replica leads again with no report") {
  ControllerBench cluster(2);
  cluster.create_topic(nodes({1}));
  cluster.fence(1);
  cluster.ask(ControllerBench::registration(1));
  BrokerHeartbeatRequest request = cluster.heartbeat(1);
  request.log_ends.emplace();
  cluster.ask(request);
  CHECK(cluster.partition().leader == NodeId(1));
}
