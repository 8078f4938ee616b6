#include "protocol/api/end_txn.h"
#include "protocol/api/init_producer_id.h"
#include "protocol/api/txn_offset_commit.h"
#include "protocol/constants.h"
#include "support/running_node.h"

using namespace beck;
using namespace beck::protocol;
using test::Client;
using test::in_background;
using test::RunningNode;

namespace {

/// A producer of KIP-890's flow.
class Transactor : public Client {
public:
  Transactor(const RunningNode& node, std::string id) : Client(node), id_(std::move(id)) {
    ask(FindCoordinatorRequest{"g"}, 3);
    ask(FindCoordinatorRequest{id_, coordinator_type::transaction}, 3);
    const auto given = ask(InitProducerIdRequest{id_, 600'000}, 5);
    producer_ = given.producer_id;
    epoch_ = given.producer_epoch;
  }

  ErrorCode write() {
    const Buffer batch =
        test::batch_of(1, id_, 0, {{}, {}, record::attribute::transactional, producer_, epoch_, 0});
    const ProduceRequest request{id_, -1, 30'000, {{"t", Uuid(), {{0, {batch.view()}}}}}};
    return ask(request, 12).responses.at(0).partition_responses.at(0).error_code;
  }
  ErrorCode commit_offset(int64_t offset) {
    const TxnOffsetCommitRequest request{id_, "g", producer_, epoch_,
                                         -1,  "",  {},        {{"t", {{0, Offset(offset)}}}}};
    return ask(request, 5).topics.at(0).partitions.at(0).error_code;
  }
  ErrorCode end(bool commits) {
    const auto answer = ask(EndTxnRequest{id_, producer_, epoch_, commits}, 5);
    epoch_ = answer.error_code == ErrorCode::none ? answer.producer_epoch : epoch_;
    return answer.error_code;
  }

private:
  std::string id_;
  ProducerId producer_;
  ProducerEpoch epoch_;
};

/// So that an acknowledged end is a complete one, however slow the machine.
const Properties patient = {{"add.partitions.to.txn.retry.backoff.max.ms", "600000"},
                            {"transaction.state.log.num.partitions", "2"}};

} // namespace

TEST_CASE("readers on other loops see every writer's records once, in order, hot or cold") {
  constexpr int writers = 3;
  constexpr int batches = 300;
  RunningNode node(Properties{{"log.segment.bytes", "1048576"}});
  SUBCASE("hot") {}
  SUBCASE("cold") {
    node.disk.is_cold = true;
  }
  const auto write = [&](int writer) {
    Client client(node);
    for (int32_t i = 0; i < batches; ++i) {
      const record::BatchOptions options{{}, {}, 0, ProducerId(writer), ProducerEpoch(0), i};
      client.produce(test::batch_of(1, Bytes(i % 10 == 0 ? 30'000 : 10, 'x'), 0, options));
      client.commit(i);
    }
  };
  const auto read = [&] {
    Client client(node);
    std::vector<int32_t> next_sequence(writers);
    for (Offset offset{0}; offset.value < writers * batches;) {
      ByteView records = client.fetch(offset, 60'000).records.view;
      while (const auto batch = *record::take_batch(records)) {
        int32_t& next = next_sequence.at(batch->producer_id().value);
        next += batch->has_valid_crc() && batch->base_offset() == offset &&
                batch->base_sequence() == next;
        offset = batch->next_offset();
      }
    }
    return next_sequence;
  };
  std::future<std::vector<int32_t>> readers[] = {in_background(read), in_background(read)};
  const std::future<void> running[] = {in_background([&] { write(0); }),
                                       in_background([&] { write(1); }),
                                       in_background([&] { write(2); })};
  for (auto& reader : readers) {
    CHECK(reader.get() == std::vector<int32_t>(writers, batches));
  }
}

TEST_CASE("with flush.messages=1 nothing is acknowledged or read before it is synced") {
  RunningNode node(Properties{{"log.flush.interval.messages", "1"}});
  std::unique_lock syncs_are_held(node.disk.sync_gate);
  auto producing = in_background([&] { return Client(node).produce(test::batch_of(1)); });
  Client reader(node);
  // Offset 1 is out of range until the batch has been written.
  while (reader.fetch(Offset(1), 0).error_code != ErrorCode::none) {
    std::this_thread::yield();
  }
  CHECK(reader.fetch(Offset(0), 20).records.size() == 0);
  CHECK(producing.wait_for(std::chrono::seconds(0)) == std::future_status::timeout);
  syncs_are_held.unlock();
  CHECK(producing.get().error_code == ErrorCode::none);
  CHECK(reader.fetch(Offset(0), 0).high_watermark == Offset(1));
}

TEST_CASE("a write that fails half way leaves nothing behind, and the next one succeeds") {
  RunningNode node;
  Client client(node);
  const Buffer batch = test::batch_of(3);
  CHECK(client.produce(batch).base_offset == Offset(0));
  CHECK(client.commit(1) == ErrorCode::none);

  node.disk.is_full = true;
  CHECK(client.produce(test::batch_of(50)).error_code == ErrorCode::kafka_storage_error);
  CHECK(client.commit(2) == ErrorCode::not_coordinator);
  CHECK(client.committed() == Offset(1));

  node.disk.is_full = false;
  CHECK(client.produce(batch).base_offset == Offset(3));
  CHECK(client.fetch(Offset(0), 0).records.view.size() == 2 * batch.size());
  CHECK(client.commit(3) == ErrorCode::none);
}

TEST_CASE("a batch too large to check on a loop is checked on a worker") {
  RunningNode node;
  Client client(node);
  Buffer batch = test::batch_of(20, Bytes(mebibyte, 'x'), 0, {record::Compression::zstd});
  CHECK(client.produce(batch).base_offset == Offset(0));
  store_big_endian(batch.data() + record::layout::record_count, int32_t{21});
  store_big_endian(batch.data() + record::layout::last_offset_delta, int32_t{20});
  record::seal_batch(batch.bytes());
  CHECK(client.produce(batch).error_code == ErrorCode::invalid_record);
}

TEST_CASE("transactions from several loops all end, each with its own outcome") {
  constexpr int rounds = 100;
  const RunningNode node(patient);
  const auto work = [&](const std::string& id) {
    Transactor producer(node, id);
    int failures = 0;
    for (int i = 0; i < rounds; ++i) {
      for (const ErrorCode code :
           {producer.write(), producer.commit_offset(i), producer.end(i % 2 == 0)}) {
        failures += code != ErrorCode::none;
      }
    }
    return failures;
  };
  std::future<int> workers[] = {in_background([&] { return work("a"); }),
                                in_background([&] { return work("b"); }),
                                in_background([&] { return work("c"); })};
  for (auto& worker : workers) {
    CHECK(worker.get() == 0);
  }
  Client reader(node);
  const auto fetched = reader.fetch(Offset(0), 0, isolation::read_committed);
  CHECK(fetched.last_stable_offset.value == 3 * 2 * rounds);
  CHECK(fetched.aborted_transactions->size() == 3 * rounds / 2);
  CHECK(reader.committed().value == rounds - 2);
}

TEST_CASE("a transaction outlasts a full disk, and then commits whole") {
  RunningNode node(patient);
  Transactor producer(node, "x");
  CHECK(producer.write() == ErrorCode::none);
  CHECK(producer.commit_offset(1) == ErrorCode::none);

  node.disk.is_full = true;
  CHECK(producer.commit_offset(2) == ErrorCode::not_coordinator);
  CHECK(producer.end(true) == ErrorCode::not_coordinator);
  CHECK(producer.fetch(Offset(0), 0, isolation::read_committed).last_stable_offset.value == 0);
  CHECK(producer.committed() == Offset());

  node.disk.is_full = false;
  CHECK(producer.end(true) == ErrorCode::none);
  CHECK(producer.fetch(Offset(0), 0, isolation::read_committed).last_stable_offset.value == 2);
  CHECK(producer.committed() == Offset(1));
}

TEST_CASE("a read_committed fetch that waits is woken by the marker") {
  const RunningNode node(patient);
  Transactor producer(node, "x");
  CHECK(producer.write() == ErrorCode::none);
  auto reading = in_background([&] {
    return Client(node).fetch(Offset(0), 600'000, isolation::read_committed).last_stable_offset;
  });
  CHECK(reading.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout);
  CHECK(producer.end(true) == ErrorCode::none);
  CHECK(reading.get().value == 2);
}

TEST_CASE("a commit that is decided is acknowledged, and completes, wherever the disk then fills") {
  // The decision, a marker in the topic, one among the offsets, and the completion.
  for (const int writes : {1, 2, 3}) {
    CAPTURE(writes);
    RunningNode node(Properties{{"transaction.state.log.num.partitions", "2"}});
    Transactor producer(node, "x");
    CHECK(producer.write() == ErrorCode::none);
    CHECK(producer.commit_offset(1) == ErrorCode::none);
    node.disk.writes_left = writes;
    CHECK(producer.end(true) == ErrorCode::none);
    CHECK(producer.write() != ErrorCode::none);

    node.disk.writes_left = INT64_MAX;
    while (producer.write() != ErrorCode::none) {
    }
    const auto fetched = producer.fetch(Offset(0), 0, isolation::read_committed);
    CHECK(fetched.last_stable_offset == fetched.high_watermark - 1);
    CHECK(fetched.aborted_transactions->empty());
    CHECK(producer.committed() == Offset(1));
  }
}
