#include "coordinator/group/group_coordinator.h"
#include "coordinator/share/share_persister.h"
#include "coordinator/transaction/marker_sender.h"
#include "coordinator/transaction/partition_verifier.h"
#include "metadata/image_builder.h"
#include "protocol/api/add_partitions_to_txn.h"
#include "protocol/topic_name.h"
#include "support/scripted_broker.h"

using namespace beck;
using namespace beck::coordinator;
using namespace beck::protocol;
using test::must;

namespace {

constexpr Uuid topic_id{1, 1};

/// Broker 1, which leads nothing, and broker 2, which leads everything and answers when told.
template <class Request> class Bench {
public:
  net::EventLoop loop;
  test::ScriptedBroker<Request> other{loop};
  const config::BrokerSettings settings{
      .fixed = {{"add.partitions.to.txn.retry.backoff.max.ms", "600000"}}};
  BrokerDirectory peers{NodeId(1), settings, loop};

  Bench() {
    uint64_t number = 0;
    for (const auto name : {std::string_view("t"), share_state_topic, transaction_state_topic}) {
      const Uuid id{1, ++number};
      apply(TopicRecord{std::string(name), id});
      apply(PartitionRecord{.partition_id = 0, .topic_id = id, .leader = NodeId(2)});
      apply(PartitionRecord{.partition_id = 1, .topic_id = id, .leader = NodeId(2)});
    }
    register_other(other.address());
  }

  void register_other(const Address& address, bool is_fenced = false) {
    apply(RegisterBrokerRecord{.broker_id = NodeId(2),
                               .end_points = {{"INTERNAL", address.host, address.port}},
                               .fenced = is_fenced});
    peers.follow(std::make_shared<replica::ClusterView>(
        replica::ClusterView{.image = image_.publish(), .inter_broker_listener = "INTERNAL"}));
    loop.poll();
  }

  void turn_until(const auto& is_done) { test::turn_until(loop, is_done); }

  const Request& await_request(size_t index) {
    turn_until([&] { return other.requests.size() > index; });
    return other.requests[index];
  }

private:
  void apply(const metadata::Record& record) {
    must(image_.apply(image_.current().end_offset, record));
  }

  metadata::ImageBuilder image_;
};

struct MarkerBench : Bench<WriteTxnMarkersRequest> {
  using Failed = std::set<TopicPartition>;

  GroupCoordinator groups{settings, loop, loop};
  MarkerSender sender{peers, MarkerWriter(groups)};
  std::optional<Lifetime> shard{std::in_place};
  /// By producer.
  std::map<int64_t, Failed> outcomes;

  void send(int64_t producer) {
    sender.send({"x",
                 {ProducerId(producer), ProducerEpoch(3), true, 7, true},
                 {{"t", 0}, {"t", 1}, {"deleted", 0}},
                 shard->watch()},
                [this, producer](Failed failed) { outcomes[producer] = std::move(failed); });
  }

  /// Partition 0 takes each marker, and partition 1 answers `code`.
  void answer(size_t index, ErrorCode code = ErrorCode::none) {
    WriteTxnMarkersResponse response;
    for (const auto& marker : await_request(index).markers) {
      response.markers.push_back({marker.producer_id, {{"t", {{0}, {1, code}}}}});
    }
    other.answer(index, response);
  }
};

struct ShareBench : Bench<WriteShareGroupStateRequest> {
  ShareCoordinator local{settings, loop, loop};
  SharePersister persister{peers, local};
  std::vector<ErrorCode> outcomes;

  void accept(int64_t offset) {
    const StateBatch batch{Offset(offset), Offset(offset), delivery_state::acknowledged, 1};
    persister.update({"g", {topic_id, 0}}, {.state_batches = {batch}},
                     [this](const auto& outcome) { outcomes.push_back(outcome.code()); });
  }

  void answer(size_t index, ErrorCode code = ErrorCode::none) {
    await_request(index);
    other.answer(index, {{{topic_id, {{0, code}}}}});
  }
};

} // namespace

TEST_CASE("markers for one broker go together, but never two of one producer") {
  MarkerBench bench;
  for (const int64_t producer : {1, 2, 1}) {
    bench.send(producer);
  }
  bench.await_request(1);
  const auto& [fewer, more] = std::minmax(bench.other.requests[0], bench.other.requests[1],
                                          [](const auto& left, const auto& right) {
                                            return left.markers.size() < right.markers.size();
                                          });
  CHECK(more.markers.size() == 2);
  REQUIRE(fewer.markers.size() == 1);
  CHECK(fewer.markers[0].coordinator_epoch == 7);
  CHECK(fewer.markers[0].transaction_version == 2);
  REQUIRE(fewer.markers[0].topics.size() == 1);
  CHECK(fewer.markers[0].topics[0].partition_indexes == std::vector{0, 1});
}

TEST_CASE("a marker that a broker holds does not hold up the next") {
  MarkerBench bench;
  bench.send(1);
  bench.await_request(0);
  bench.send(2);
  bench.answer(1);
  bench.turn_until([&] { return bench.outcomes.contains(2); });
  CHECK(!bench.outcomes.contains(1));
}

TEST_CASE("markers wait for a free connection, and are dropped there with their shard") {
  constexpr size_t lines = InterBrokerSender<WriteTxnMarkersRequest>::max_connections;
  MarkerBench bench;
  for (size_t line = 0; line < lines; ++line) {
    bench.send(1);
    bench.await_request(line);
  }
  bench.send(2);
  bench.shard.emplace();
  bench.send(3);
  bench.answer(0);
  REQUIRE(bench.await_request(lines).markers.size() == 1);
  CHECK(bench.await_request(lines).markers[0].producer_id == ProducerId(3));
}

TEST_CASE("a marker is tried again only where it has failed") {
  using enum ErrorCode;
  for (const ErrorCode code : {not_leader_or_follower, unknown_topic_or_partition,
                               not_enough_replicas, request_timed_out, kafka_storage_error}) {
    MarkerBench bench;
    bench.send(1);
    bench.answer(0, code);
    bench.turn_until([&] { return bench.outcomes.contains(1); });
    CHECK(bench.outcomes[1] == MarkerBench::Failed{{"t", 1}});
  }
}

TEST_CASE("a fenced coordinator neither completes its transaction nor tries again") {
  MarkerBench bench;
  bench.send(1);
  bench.answer(0, ErrorCode::transaction_coordinator_fenced);
  bench.send(2);
  bench.answer(1);
  bench.turn_until([&] { return bench.outcomes.contains(2); });
  CHECK(!bench.outcomes.contains(1));
}

TEST_CASE("markers do not wait for a silent broker once it is fenced, and follow its address") {
  MarkerBench bench;
  bench.send(1);
  bench.await_request(0);
  bench.register_other(bench.other.address(), true);
  bench.turn_until([&] { return bench.outcomes.contains(1); });
  CHECK(bench.outcomes[1] == MarkerBench::Failed{{"t", 0}, {"t", 1}});

  test::ScriptedBroker<WriteTxnMarkersRequest> moved(bench.loop);
  bench.register_other(moved.address());
  bench.send(1);
  bench.turn_until([&] { return !moved.requests.empty(); });
  CHECK(bench.other.requests.size() == 1);
}

TEST_CASE("adding a partition outwaits the transaction before, and takes no silence for consent") {
  Bench<AddPartitionsToTxnRequest> bench;
  GroupCoordinator groups(bench.settings, bench.loop, bench.loop);
  TransactionCoordinator local(bench.settings, bench.peers, bench.loop, MarkerWriter(groups), {});
  PartitionVerifier verifier(bench.settings, bench.peers, local);
  std::optional<PartitionVerifier::Refusals> refusals;
  verifier.add_partitions(
      {"x", {ProducerId(1), ProducerEpoch(0)}, {{"t", 0}, {"t", 1}}, false, true},
      [&](PartitionVerifier::Refusals given) { refusals = std::move(given); });
  size_t index = 0;
  for (const ErrorCode code : {ErrorCode::concurrent_transactions, ErrorCode::none}) {
    CHECK(!bench.await_request(index).transactions.at(0).verify_only);
    bench.other.answer(index++, {.results_by_transaction = {{"x", {{"t", {{0, code}}}}}}});
  }
  bench.turn_until([&] { return refusals.has_value(); });
  REQUIRE(refusals->size() == 1);
  CHECK(refusals->at({"t", 1}).code == ErrorCode::coordinator_not_available);
}

TEST_CASE("a share state's updates wait for the one that is retried, and become one") {
  ShareBench bench;
  bench.accept(1);
  bench.accept(2);
  bench.accept(3);
  bench.answer(0, ErrorCode::not_coordinator);
  const auto batches_of = [&](size_t index) {
    return bench.await_request(index).topics.at(0).partitions.at(0).state_batches;
  };
  CHECK(batches_of(1).at(0).last_offset == Offset(1));
  bench.answer(1);
  REQUIRE(batches_of(2).size() == 1);
  CHECK(batches_of(2)[0].first_offset == Offset(2));
  CHECK(batches_of(2)[0].last_offset == Offset(3));
  CHECK(bench.outcomes == std::vector{ErrorCode::none});
  bench.answer(2);
  bench.turn_until([&] { return bench.outcomes.size() == 3; });
  CHECK(bench.outcomes == std::vector(3, ErrorCode::none));
}

TEST_CASE("a fenced update of a share state fails those behind it") {
  ShareBench bench;
  bench.accept(1);
  bench.accept(2);
  bench.answer(0, ErrorCode::fenced_leader_epoch);
  bench.turn_until([&] { return !bench.outcomes.empty(); });
  CHECK(bench.outcomes == std::vector(2, ErrorCode::fenced_leader_epoch));
}
