#include "base/clock.h"
#include "base/rate_limit.h"
#include "config/node_config.h"
#include "replica/flusher.h"
#include "replica/partition.h"
#include "storage/saved_bytes.h"
#include "support/logs.h"

#include <random>

using namespace beck;
using replica::IsrTracker;
using replica::Partition;
using test::must;

namespace {

constexpr NodeId one{1};
constexpr NodeId two{2};
constexpr NodeId three{3};
constexpr int64_t max_lag_ms = 1000;

metadata::PartitionState state_of(NodeId leader, int32_t epoch, std::vector<NodeId> in_sync) {
  return {.replicas = {one, two, three},
          .in_sync = std::move(in_sync),
          .leader = leader,
          .leader_epoch = LeaderEpoch(epoch),
          .partition_epoch = epoch};
}

IsrTracker::LeaderPosition at(int64_t now_ms, int64_t end, int64_t high_watermark = 0) {
  return {Offset(end), Offset(high_watermark), now_ms, max_lag_ms};
}

replica::FollowerFetch fetch_of(NodeId id, int64_t sent_after_ns = 0) {
  return {id, BrokerEpoch(7), Offset(0), true, sent_after_ns};
}

/// Three replicas of a partition, which replicate only when the test says so.
struct Replicas {
  test::ScratchDirectory scratch;
  storage::FileCache files{local_file_system(), 16};
  net::EventLoop loop;
  net::Scheduler scheduler{loop};
  replica::Flusher flusher{loop, scheduler};
  const Task on_progress = [] {};
  std::map<NodeId, std::shared_ptr<Partition>> by_id;
  metadata::PartitionState state;
  const storage::Log::Config config =
      test::config_with({{"internal.segment.bytes", "400"}, {"min.insync.replicas", "2"}});

  Replicas() {
    for (const NodeId id : {one, two, three}) {
      by_id[id] = std::make_shared<Partition>(
          TopicPartition{"t", 0}, nullptr,
          storage::Log::create(files, scratch / std::to_string(id.value), Uuid{1, 2},
                               LeaderEpoch(0), config),
          replica::ReplicaServices{loop, flusher, scheduler, on_progress});
    }
    elect(one);
  }

  Partition& leader() const { return *by_id.at(state.leader); }

  void elect(NodeId id, std::vector<NodeId> in_sync = {one, two, three}) {
    state = state_of(id, state.leader_epoch.next().value, std::move(in_sync));
    for (const auto& [self, partition] : by_id) {
      partition->update(state, self, config);
    }
  }

  replica::Written write(int count) const {
    return must(leader().append(test::batch_of(count).bytes(), false, 0));
  }

  /// One fetch. False if it changed nothing.
  bool replicate(NodeId id, int64_t max_bytes = mebibyte) const {
    Partition& follower = *by_id.at(id);
    const auto position = must(follower.position(state.leader_epoch));
    const auto plan =
        must(leader().plan_fetch(position, {.max_bytes = max_bytes}, fetch_of(id), true));
    if (plan.divergence.offset.is_set()) {
      must(follower.truncate(position, plan.divergence));
      return true;
    }
    const FileRange range = must(plan.read.run(Wait::for_disk)).range;
    const Bytes batches = range.length > 0 ? must(range.read()) : "";
    return must(follower.append(position, {batches, plan.high_watermark})) != position;
  }

  void catch_up(NodeId id) const {
    while (id != state.leader && replicate(id)) {
    }
  }

  Bytes contents(NodeId id) const {
    Bytes all;
    const std::string directory = scratch / std::to_string(id.value);
    for (const DirectoryEntry& entry : must(local_file_system().list(directory))) {
      if (entry.name.ends_with(".log")) {
        all += must(local_file_system().read_file(directory + '/' + entry.name));
      }
    }
    return all;
  }
};

} // namespace

TEST_CASE("a write is committed once every replica in sync has fetched past it") {
  Replicas replicas;
  std::optional<ErrorCode> verdict;
  replicas.leader().await_commit(replicas.write(2), [&](const Status& it) { verdict = it.code(); });
  replicas.catch_up(two);
  replicas.replicate(three);
  CHECK_FALSE(verdict);
  replicas.replicate(three);
  CHECK(verdict == ErrorCode::none);
}

TEST_CASE("a write from an earlier leader epoch is never reported committed") {
  Replicas replicas;
  std::vector<ErrorCode> verdicts;
  const auto note = [&](const Status& it) { verdicts.push_back(it.code()); };
  const replica::Written written = replicas.write(1);
  replicas.leader().await_commit(written, note);
  replicas.elect(one);
  replicas.catch_up(two);
  replicas.catch_up(three);
  replicas.leader().await_commit(written, note);
  CHECK(verdicts == std::vector(2, ErrorCode::not_leader_or_follower));
}

TEST_CASE("a new leader tells no latest offset until it has committed all that it began with") {
  Replicas replicas;
  replicas.write(3);
  replicas.replicate(two);
  replicas.elect(two);
  const auto latest = [&] {
    return replicas.leader().find_offset(protocol::offset_query::latest, LeaderEpoch());
  };
  CHECK(latest().code() == ErrorCode::offset_not_available);
  replicas.catch_up(one);
  replicas.catch_up(three);
  CHECK(must(latest()).offset == Offset(3));
}

TEST_CASE("below the minimum in sync nothing is committed, not even with acks=1") {
  Replicas replicas;
  replicas.elect(one, {one});
  CHECK(replicas.write(1).is_done);
  CHECK(replicas.leader().progress()->high_watermark == Offset(0));
  CHECK(replicas.leader().append(test::batch_of(1).bytes(), true, 0).code() ==
        ErrorCode::not_enough_replicas);
}

TEST_CASE("after any run of unclean elections the replicas come to the same bytes") {
  for (uint32_t seed = 1; seed <= 10; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Replicas replicas;
    for (int step = 0; step < 60; ++step) {
      const NodeId id(static_cast<int32_t>(1 + random() % 3));
      if (random() % 4 == 0) {
        replicas.elect(id);
      } else if (id == replicas.state.leader) {
        replicas.write(static_cast<int>(1 + random() % 4));
      } else {
        replicas.replicate(id, static_cast<int64_t>(random() % 300));
      }
    }
    replicas.write(1);
    for (const NodeId id : {one, two, three}) {
      replicas.catch_up(id);
      CHECK(replicas.contents(id) == replicas.contents(replicas.state.leader));
    }
  }
}

TEST_CASE("a new leader knows every retry, however many batches have followed") {
  Replicas replicas;
  const auto send = [&](int32_t sequence) {
    const record::BatchOptions options{.producer_id = ProducerId(1),
                                       .producer_epoch = ProducerEpoch(0),
                                       .base_sequence = sequence};
    return replicas.leader().append(test::batch_of(1, "v", 0, options).bytes(), false, 0);
  };
  for (int32_t sequence = 0; sequence < 30; ++sequence) {
    if (sequence == 6) {
      replicas.catch_up(two);
      replicas.elect(two);
    }
    must(send(sequence));
  }
  for (const int32_t sequence : {0, 1, 5, 6, 24, 25, 29}) {
    CHECK(must(send(sequence)).place.base_offset == Offset(sequence));
  }
  CHECK(send(31).code() == ErrorCode::out_of_order_sequence_number);
  const record::BatchOptions never_written{
      .producer_id = ProducerId(1), .producer_epoch = ProducerEpoch(0), .base_sequence = 6};
  CHECK(
      replicas.leader().append(test::batch_of(2, "v", 0, never_written).bytes(), false, 0).code() ==
      ErrorCode::out_of_order_sequence_number);
  CHECK(must(send(30)).place.base_offset == Offset(30));
}

TEST_CASE("a range that waits to be sent never gets the batches that follow a truncation") {
  for (const int kept : {0, 1}) {
    CAPTURE(kept);
    Replicas replicas;
    for (int i = 0; i < kept; ++i) {
      replicas.write(1);
      replicas.catch_up(two);
    }
    replicas.write(1);
    const auto plan = must(replicas.leader().plan_fetch({Offset(kept)}, {.max_bytes = mebibyte},
                                                        replica::Isolation::none));
    const FileRange queued = must(plan.read.run(Wait::for_disk)).range;
    const Bytes planned = must(queued.read());
    replicas.elect(two);
    replicas.write(3);
    replicas.catch_up(one);
    const auto sent = queued.read();
    CHECK((!sent || *sent == planned));
  }
}

TEST_CASE("a follower saves the committed records that it cuts, and no others") {
  Replicas replicas;
  const auto saved = [&] {
    std::vector<std::string> names;
    for (const DirectoryEntry& entry : must(local_file_system().list(replicas.scratch.path()))) {
      if (storage::SavedBatchesName::parse(entry.name)) {
        names.push_back(entry.name);
      }
    }
    return names;
  };
  replicas.elect(one, {one, two});
  replicas.write(2);
  replicas.catch_up(two);
  const Bytes committed = replicas.contents(two);
  replicas.write(1);
  replicas.elect(two);
  replicas.catch_up(one);
  CHECK(saved().empty());

  replicas.elect(three);
  replicas.catch_up(two);
  REQUIRE(saved() == std::vector<std::string>{"2.0-1.committed.beck-saved"});
  CHECK(must(local_file_system().read_file(replicas.scratch / saved()[0])) == committed);
  CHECK(replicas.contents(two).empty());
}

TEST_CASE("the name of saved records is read whatever the topic is called") {
  const auto name =
      storage::SavedBatchesName::parse("a.1-2.committed-0.5-9.unconfirmed.2.beck-saved");
  REQUIRE(name);
  CHECK(name->partition == "a.1-2.committed-0");
  CHECK((name->first == Offset(5) && name->last == Offset(9)));
  CHECK(name->cut == storage::TruncationReason::unconfirmed);
  CHECK_FALSE(
      storage::SavedBatchesName::parse("a.1-2.committed-0.00000000000000000000.log.0.beck-saved"));
  CHECK_FALSE(storage::SavedBatchesName::parse(".beck-saved"));
}

TEST_CASE("only fetches that were sent after the question confirm a leader") {
  Replicas replicas;
  const LeaderEpoch epoch = replicas.state.leader_epoch;
  const auto is_answered_at_once = [&](NodeId id, int64_t sent_after_ns) {
    return must(replicas.leader().plan_fetch({Offset(0), epoch}, {}, fetch_of(id, sent_after_ns),
                                             true))
        .is_due;
  };
  std::optional<ErrorCode> verdict;
  const auto note = [&](const Status& it) { verdict = it.code(); };
  const int64_t before_ns = steady_clock_ns();
  replicas.leader().confirm_leadership(epoch, note);
  CHECK(is_answered_at_once(two, before_ns));
  CHECK(is_answered_at_once(three, before_ns));
  CHECK_FALSE(is_answered_at_once(two, INT64_MAX));
  CHECK_FALSE(verdict);
  CHECK_FALSE(is_answered_at_once(three, INT64_MAX));
  CHECK(verdict == ErrorCode::none);

  replicas.elect(one, {one});
  replicas.leader().confirm_leadership(replicas.state.leader_epoch, note);
  verdict.reset();
  replicas.elect(two);
  CHECK(verdict == ErrorCode::not_leader_or_follower);
}

TEST_CASE("a follower takes neither a damaged batch nor one from a later leader") {
  Replicas replicas;
  Partition& follower = *replicas.by_id[two];
  const auto position = must(follower.position(replicas.state.leader_epoch));
  Buffer batch = test::batch_of(1);
  record::set_offset_and_epoch(batch.bytes(), Offset(0), position.current_epoch.next());
  CHECK(must(follower.append(position, {batch.view()})) == position);
  record::set_offset_and_epoch(batch.bytes(), Offset(0), position.current_epoch);
  batch.bytes().back() ^= 1;
  CHECK(follower.append(position, {batch.view()}).code() == ErrorCode::corrupt_message);
}

TEST_CASE("a follower that keeps pace with a busy leader stays in sync, and a silent one goes") {
  IsrTracker leadership(state_of(one, 0, {one, two, three}), Offset(0), 0);
  for (int64_t now_ms = 0; now_ms <= max_lag_ms + 100; now_ms += 100) {
    CHECK_FALSE(leadership.propose_shrink(at(now_ms - 100, now_ms)));
    leadership.note_fetch(fetch_of(two), Offset(now_ms), at(now_ms, now_ms + 100));
  }
  const auto proposal = leadership.propose_shrink(at(max_lag_ms + 100, 5000));
  REQUIRE(proposal);
  CHECK(proposal->in_sync == std::vector{std::pair(one, BrokerEpoch()), {two, BrokerEpoch(7)}});
  // Until the controller agrees it could still elect the third.
  CHECK_FALSE(leadership.replicated_end(at(2000, 5000)).is_set());
  leadership.accept({one, two}, 1);
  CHECK(leadership.replicated_end(at(2000, 5000)) == Offset(max_lag_ms + 100));
}

TEST_CASE("a follower joins from the start of the epoch, and counts as soon as that is proposed") {
  IsrTracker leadership(state_of(one, 4, {one}), Offset(10), 0);
  leadership.note_fetch(fetch_of(two), Offset(9), at(0, 20));
  CHECK_FALSE(leadership.propose_expansion(two, at(0, 20, 5)));
  leadership.note_fetch({two, BrokerEpoch(7), Offset(0), false}, Offset(10), at(0, 20));
  CHECK_FALSE(leadership.propose_expansion(two, at(0, 20, 5)));
  leadership.note_fetch(fetch_of(two), Offset(10), at(0, 20));
  const auto proposal = leadership.propose_expansion(two, at(0, 20, 5));
  REQUIRE(proposal);

  leadership.update(state_of(one, 4, {one}), 0);
  CHECK(leadership.awaits(*proposal));
  CHECK(leadership.replicated_end(at(60'000, 20)) == Offset(10));
  leadership.withdraw(60'000);
  CHECK(leadership.replicated_end(at(60'000, 20)) == Offset(20));
}

TEST_CASE("a rate limit lets a second's worth through, and then has the rest waited out") {
  RateLimit limit;
  limit.set_rate(1000);
  limit.count(1000, 50'000);
  CHECK(limit.delay_ms(50'000) == 0);
  limit.count(2500, 50'000);
  CHECK(limit.delay_ms(50'500) == 2000);
  limit.set_rate(INT64_MAX);
  CHECK(limit.delay_ms(50'500) == 0);
}

TEST_CASE("a broker that joins a cluster guesses nothing, and names what is missing") {
  const Properties sound{{"process.roles", "broker"},
                         {"node.id", "2"},
                         {"controller.quorum.voters", "1@c:9093"},
                         {"controller.listener.names", "CONTROLLER"},
                         {"listeners", "PLAINTEXT://b:9092"}};
  const auto config = must(config::NodeConfig::from(sound));
  CHECK(config.voters == std::map<NodeId, Address>{{NodeId(1), {"c", 9093}}});
  CHECK(config.listeners[0].advertised == Address{"b", 9092});
  CHECK_FALSE(config.settings.contains("offsets.topic.replication.factor"));

  const std::array<std::string, 3> slips[] = {
      {"controller.quorum.voters", "", "must say where the controllers are"},
      {"controller.quorum.voters", "c:9093", "is not ID@HOST:PORT"},
      {"controller.quorum.bootstrap.servers", "1@c:9093", "is not HOST:PORT"},
      {"node.id", "1", "gives to a controller"},
      {"listeners", "PLAINTEXT://:9092", "advertised.listeners must say"},
      {"listeners", "PLAINTEXT://b:1,CONTROLLER://b:2", "is for controllers"},
      {"inter.broker.listener.name", "INTERNAL", "listeners has no INTERNAL"},
      {"listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,CONTROLLER:TLS",
       "has 'CONTROLLER:TLS'"},
  };
  for (const auto& [name, value, complaint] : slips) {
    Properties settings = sound;
    settings[name] = value;
    const auto refused = config::NodeConfig::from(settings);
    REQUIRE_FALSE(refused);
    CHECK_MESSAGE(refused.error().message.find(complaint) != std::string::npos,
                  refused.error().message);
  }
}

TEST_CASE("a node that names another's controller is not taken for a lone one") {
  Properties settings{{"controller.quorum.bootstrap.servers", "c:9093"},
                      {"controller.listener.names", "CONTROLLER"},
                      {"listeners", "PLAINTEXT://b:9092"}};
  CHECK_FALSE(config::NodeConfig::from(settings));
  settings["listeners"] += ",CONTROLLER://:9093";
  CHECK(must(config::NodeConfig::from(settings)).is_lone);
}
