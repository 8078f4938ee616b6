#include "coordinator/transaction/transaction_shard.h"
#include "support/shard_bench.h"

using namespace beck;
using namespace beck::coordinator;
using test::must;

namespace {

constexpr int32_t timeout_ms = 10'000;
constexpr TransactionShard::Limits limits{
    .id_lifetime_ms = 100'000, .expiry_interval_ms = 1000, .marker_wait_ms = 100};

struct Host final : TransactionHost {
  std::vector<PendingMarkers> orders;
  ProducerId last_id{99};
  bool has_ids = true;

  Result<ProducerId> new_producer_id() override {
    if (!has_ids) {
      return Error{ErrorCode::coordinator_load_in_progress};
    }
    return last_id = last_id.next();
  }
  void write_markers(PendingMarkers order) override { orders.push_back(std::move(order)); }
};

/// One transactional id, "x", whose transactions are over two partitions.
struct Coordinator {
  const TopicPartition first{"t", 0};
  const TopicPartition second{"t", 1};
  Host host;
  test::ShardBench<TransactionShard> bench{
      [this] { return std::make_unique<TransactionShard>(limits, host); }};

  Coordinator() { bench.set_feature("transaction.version", 2); }

  Result<ProducerIdentity> initialize(std::optional<ProducerIdentity> claimed = std::nullopt) {
    return bench.ask([&](Effects& effects) {
      return bench.shard->initialize("x", timeout_ms, claimed, effects);
    });
  }
  Status add_partitions(ProducerIdentity producer) {
    return bench.ask([&](Effects& effects) {
      return bench.shard->add_partitions("x", producer, {first, second}, true, effects);
    });
  }
  Result<ProducerIdentity> end(ProducerIdentity producer, bool commits) {
    return bench.ask(
        [&](Effects& effects) { return bench.shard->end("x", producer, commits, true, effects); });
  }
  PendingMarkers take_order() {
    REQUIRE(host.orders.size() == 1);
    return std::exchange(host.orders, {}).front();
  }
  PendingMarkers write_markers(const std::set<TopicPartition>& failed = {}) {
    PendingMarkers order = take_order();
    bench.run([&](Effects& effects) { bench.shard->on_markers("x", failed, effects); });
    return order;
  }
  std::string state() const { return bench.shard->describe("x").transaction_state; }

  ProducerIdentity start_in_last_epoch() {
    const ProducerIdentity producer{ProducerId(7), ProducerEpoch(INT16_MAX - 1)};
    bench.log.push_back(
        encode_transaction({"x", Transaction{.producer = producer, .timeout_ms = timeout_ms}}, 2));
    bench.reload();
    return producer;
  }
};

} // namespace

TEST_CASE_FIXTURE(Coordinator,
                  "a decided transaction completes after a crash, and its producer can ask again") {
  const ProducerIdentity producer = must(initialize());
  must(add_partitions(producer));
  const ProducerIdentity next = must(end(producer, true));
  const PendingMarkers lost = take_order();
  bench.reload();
  CHECK(lost.shard.expired());
  CHECK(end(producer, true).code() == ErrorCode::concurrent_transactions);
  bench.pass(1000);
  const PendingMarkers order = write_markers();
  CHECK(order.marker.commits);
  CHECK(order.marker.producer_epoch == next.epoch);
  CHECK(order.partitions.size() == 2);
  CHECK(state() == "CompleteCommit");
  CHECK(must(end(producer, true)) == next);
}

TEST_CASE_FIXTURE(Coordinator,
                  "only the markers that failed are tried again, and nobody waits for them long") {
  const ProducerIdentity producer = must(initialize());
  must(add_partitions(producer));
  const ProducerIdentity next = must(end(producer, true));
  int answers = 0;
  const auto wait = [&] {
    bench.run([&](Effects& effects) {
      bench.shard->when_settled(
          "x", effects, [&](const Result<Effects*>& settled) { answers += settled ? 1 : 0; });
    });
  };
  wait();
  write_markers({second});
  CHECK(answers == 0);
  bench.pass(limits.marker_wait_ms);
  CHECK(answers == 1);
  CHECK(add_partitions(next).code() == ErrorCode::concurrent_transactions);
  wait();
  CHECK(write_markers().partitions == std::set{second});
  CHECK(answers == 2);
  CHECK(add_partitions(next));
}

TEST_CASE_FIXTURE(Coordinator,
                  "a timeout counts from the transaction's own start, across a restart") {
  ProducerIdentity producer = must(initialize());
  must(add_partitions(producer));
  bench.pass(timeout_ms / 2);
  producer = must(end(producer, true));
  write_markers();
  must(add_partitions(producer));
  bench.pass(timeout_ms / 2 + 1);
  bench.reload();
  bench.pass(timeout_ms / 2 - 2);
  CHECK(state() == "Ongoing");
  bench.pass(1);
  CHECK_FALSE(write_markers().marker.commits);
  CHECK(add_partitions(producer).code() == ErrorCode::producer_fenced);
}

TEST_CASE_FIXTURE(Coordinator,
                  "below transaction.version 2 a fence raises the epoch, in the older record") {
  bench.set_feature("transaction.version", 0);
  const ProducerIdentity producer = must(initialize());
  must(add_partitions(producer));
  CHECK(initialize().code() == ErrorCode::concurrent_transactions);
  const PendingMarkers order = write_markers();
  CHECK(order.marker.producer_epoch == producer.epoch.next());
  CHECK_FALSE(order.marker.bumps_epoch);
  CHECK(initialize(producer).code() == ErrorCode::producer_fenced);
  CHECK(ByteReader(bench.log.back().value.value_or("")).read<int16_t>() == 0);
}

TEST_CASE_FIXTURE(Coordinator, "an id expires when unused, but never in a transaction") {
  const ProducerIdentity producer = must(initialize());
  must(add_partitions(producer));
  const ProducerIdentity next = must(end(producer, false));
  bench.pass(2 * limits.id_lifetime_ms);
  write_markers();
  bench.pass(limits.id_lifetime_ms - 1);
  CHECK(state() == "CompleteAbort");
  bench.pass(limits.expiry_interval_ms);
  bench.reload();
  CHECK(add_partitions(next).code() == ErrorCode::invalid_producer_id_mapping);
}

TEST_CASE_FIXTURE(Coordinator, "the commit of the last epoch brings a new producer id") {
  const ProducerIdentity old = start_in_last_epoch();
  must(add_partitions(old));
  const ProducerIdentity next = must(end(old, true));
  CHECK(next == ProducerIdentity{ProducerId(100), ProducerEpoch(0)});
  CHECK(add_partitions(next).code() == ErrorCode::concurrent_transactions);
  const PendingMarkers order = write_markers();
  CHECK(order.marker.producer_id == old.id);
  CHECK(order.marker.producer_epoch.value == INT16_MAX);
  bench.compact();
  bench.reload();
  CHECK(must(end(old, true)) == next);
  CHECK(add_partitions(next));
}

TEST_CASE_FIXTURE(Coordinator, "a producer that asks twice in the last epoch gets one new id") {
  const ProducerIdentity old = start_in_last_epoch();
  const ProducerIdentity next = must(initialize(old));
  CHECK(next.id != old.id);
  CHECK(must(initialize(old)) == next);
}

TEST_CASE_FIXTURE(Coordinator, "a timeout in the last epoch waits for an id to be had") {
  must(add_partitions(start_in_last_epoch()));
  host.has_ids = false;
  bench.pass(2 * int64_t{timeout_ms});
  CHECK(state() == "Ongoing");
  host.has_ids = true;
  bench.pass(1000);
  write_markers();
  CHECK(bench.shard->describe("x").producer_id.value == 100);
}
