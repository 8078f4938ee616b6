#include "client/producer/partition_queue.h"

#include <doctest/doctest.h>
#include <functional>
#include <random>

namespace beck::client {
namespace {

constexpr NodeId leader{1};
constexpr int64_t long_pause_ms = 2'000;

struct Sent {
  PartitionQueue::BatchId id = 0;
  Bytes bytes;

  record::Batch batch() const { return record::Batch(bytes); }
};

struct Fixture {
  explicit Fixture(ProducerSettings given = {.batch_size = 0}) : settings(std::move(given)) {
    if (settings.is_idempotent) {
      queue.set_producer_id(ProducerId(7), ProducerEpoch(0));
    }
  }

  void append(int count) {
    for (int i = 0; i < count; ++i, ++appended) {
      queue.append({.value = std::to_string(appended)}, appended, now_ms);
    }
  }

  std::vector<Sent> drain_all(NodeId to = leader, bool is_flushing = true) {
    std::vector<Sent> sent;
    while (const auto ready = queue.drain(to, SIZE_MAX, is_flushing, now_ms)) {
      sent.push_back({ready->id, Bytes(ready->bytes)});
    }
    return sent;
  }

  std::optional<Undelivered> answer(const Sent& sent, ErrorCode code,
                                    const std::set<int32_t>& invalid_records = {}) {
    const Status outcome = code == ErrorCode::none ? Status() : Error{code, error_name(code)};
    return queue.on_outcome(sent.id, outcome, now_ms, invalid_records);
  }

  /// One batch acknowledged, then five in flight.
  std::vector<Sent> fill_pipeline() {
    append(10);
    answer(drain_all().at(0), ErrorCode::none);
    return drain_all();
  }

  ProducerSettings settings;
  PartitionQueue queue{{"t", 0}, settings};
  int64_t now_ms = 1'000;
  int64_t appended = 0;
};

TEST_CASE("records linger, and then leave as one batch") {
  Fixture f({.linger_ms = 5});
  f.append(3);
  CHECK(f.drain_all(leader, false).empty());
  CHECK(f.queue.next_deadline_ms(f.now_ms) == f.now_ms + 5);
  f.now_ms += 5;
  const Sent sent = f.drain_all(leader, false).at(0);
  CHECK(sent.batch().record_count() == 3);
  CHECK(sent.batch().has_valid_crc());
  f.answer(sent, ErrorCode::none);
  CHECK(f.queue.memory() == 0);
}

TEST_CASE("a transaction's batch is marked, and is given up rather than sent in a new epoch") {
  Fixture f({.batch_size = 0, .transactional_id = "x"});
  const std::vector<Sent> sent = f.fill_pipeline();
  CHECK(sent.at(0).batch().is_transactional());
  CHECK_FALSE(f.answer(sent.at(1), ErrorCode::out_of_order_sequence_number));
  CHECK(f.answer(sent.at(0), ErrorCode::out_of_order_sequence_number).value().tag == 1);
}

TEST_CASE("five batches are in flight only after the broker has accepted one") {
  Fixture f;
  f.append(10);
  const auto first = f.drain_all();
  REQUIRE(first.size() == 1);
  f.answer(first[0], ErrorCode::none);
  const auto next = f.drain_all();
  REQUIRE(next.size() == 5);
  CHECK(next[4].batch().base_sequence() == 5);
  f.answer(next[0], ErrorCode::none);
  CHECK_MESSAGE(f.drain_all(NodeId(2)).empty(), "a new leader waits for the old one's answers");
}

TEST_CASE("without idempotence one batch is in flight, so that a retry cannot be overtaken") {
  Fixture f({.is_idempotent = false, .batch_size = 0});
  const auto sent = f.fill_pipeline();
  REQUIRE(sent.size() == 1);
  CHECK(sent[0].batch().base_sequence() == record::no_sequence);
}

TEST_CASE("a retry is the same bytes, and waits for its back-off") {
  Fixture f;
  const auto sent = f.fill_pipeline();
  CHECK_FALSE(f.answer(sent[0], ErrorCode::not_leader_or_follower));
  for (size_t i = 1; i < sent.size(); ++i) {
    CHECK_FALSE(f.answer(sent[i], ErrorCode::out_of_order_sequence_number));
  }
  CHECK(f.drain_all().empty());
  f.now_ms += long_pause_ms;
  CHECK(f.drain_all().at(0).bytes == sent[0].bytes);
}

TEST_CASE("a broker that has forgotten the producer gets a new epoch from sequence 0") {
  Fixture f;
  for (const Sent& sent : f.fill_pipeline()) {
    CHECK_FALSE(f.answer(sent, ErrorCode::unknown_producer_id));
  }
  f.now_ms += long_pause_ms;
  const Sent again = f.drain_all().at(0);
  CHECK(again.batch().producer_epoch() == ProducerEpoch(1));
  CHECK(again.batch().base_sequence() == 0);
  CHECK(again.batch().has_valid_crc());
}

TEST_CASE("after the last epoch the queue waits for a new id") {
  Fixture f;
  f.queue.set_producer_id(ProducerId(7), ProducerEpoch(INT16_MAX - 1));
  f.append(1);
  f.answer(f.drain_all().at(0), ErrorCode::unknown_producer_id);
  f.now_ms += long_pause_ms;
  CHECK(f.drain_all().empty());
  CHECK(f.queue.retired_id() == ProducerId(7));
  f.queue.set_producer_id(ProducerId(8), ProducerEpoch(0));
  CHECK(f.drain_all().at(0).batch().producer_id() == ProducerId(8));
}

TEST_CASE("records are given up with the cause") {
  Fixture f({.retries = 1});
  f.append(4);
  const Sent sent = f.drain_all().at(0);
  SUBCASE("at a refusal that names some, while the others are sent again") {
    const Undelivered lost = f.answer(sent, ErrorCode::invalid_record, {2, 3}).value();
    CHECK(lost.tag == 2);
    CHECK(lost.count == 2);
    const Sent rest = f.drain_all().at(0);
    CHECK(rest.batch().record_count() == 2);
    CHECK(rest.batch().base_sequence() == sent.batch().base_sequence());
    CHECK_FALSE(f.answer(rest, ErrorCode::none));
  }
  SUBCASE("at a refusal that names some, after an attempt that may have been written") {
    CHECK_FALSE(f.answer(sent, ErrorCode::request_timed_out));
    f.now_ms += long_pause_ms;
    CHECK(f.answer(f.drain_all().at(0), ErrorCode::invalid_record, {2}).value().count == 4);
  }
  SUBCASE("at a refusal that names them all") {
    CHECK(f.answer(sent, ErrorCode::invalid_record, {0, 1, 2, 3}).value().count == 4);
  }
  SUBCASE("at a refusal that names none of them") {
    CHECK(f.answer(sent, ErrorCode::invalid_record, {-1, 4}).value().count == 4);
  }
  SUBCASE("after the last retry") {
    CHECK_FALSE(f.answer(sent, ErrorCode::network_exception));
    f.now_ms += long_pause_ms;
    CHECK(f.answer(f.drain_all().at(0), ErrorCode::network_exception));
  }
  SUBCASE("at the delivery timeout, but not while in flight") {
    f.now_ms += f.settings.delivery_timeout_ms;
    CHECK_FALSE(f.queue.expire(f.now_ms));
    f.answer(sent, ErrorCode::not_enough_replicas);
    CHECK(f.queue.expire(f.now_ms).value().error.message.ends_with("NOT_ENOUGH_REPLICAS"));
  }
  CHECK(f.queue.empty());
}

/// Kafka's rules for one producer on one partition.
struct ModelPartition {
  ProducerEpoch epoch;
  /// The first and last sequences of the last five batches.
  std::deque<std::pair<int32_t, int32_t>> recent;
  std::vector<int64_t> log;

  ErrorCode append(const record::Batch& batch) {
    const std::pair range(batch.base_sequence(), batch.last_sequence());
    if (batch.record_count() > 3) {
      return ErrorCode::message_too_large;
    }
    if (batch.producer_epoch() < epoch) {
      return ErrorCode::invalid_producer_epoch;
    }
    const bool is_same_epoch = batch.producer_epoch() == epoch;
    if (is_same_epoch && std::ranges::count(recent, range) != 0) {
      return ErrorCode::none;
    }
    if (epoch.is_set() && range.first != (is_same_epoch ? recent.back().second + 1 : 0)) {
      return ErrorCode::out_of_order_sequence_number;
    }
    epoch = batch.producer_epoch();
    recent.push_back(range);
    while (recent.size() > (is_same_epoch ? 5 : 1)) {
      recent.pop_front();
    }
    Buffer scratch;
    auto reader = record::RecordReader::open(batch, scratch);
    for (record::Record record; reader->next(record);) {
      log.push_back(std::stoll(std::string(*record.value)));
    }
    return ErrorCode::none;
  }
};

TEST_CASE("through lost requests, lost answers, splits and refusals no record doubles or moves") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Fixture f({.batch_size = seed % 2 == 0 ? 80 : 120, .delivery_timeout_ms = INT32_MAX});
    ModelPartition partition;
    std::deque<Sent> in_flight;
    std::set<int64_t> given_up;
    f.append(200);
    for (; !f.queue.empty(); f.now_ms += 300) {
      std::ranges::move(f.drain_all(), std::back_inserter(in_flight));
      if (in_flight.empty()) {
        continue;
      }
      const auto fate = random() % 40;
      ErrorCode code = fate == 0  ? ErrorCode::invalid_record
                       : fate < 5 ? ErrorCode::not_leader_or_follower
                                  : partition.append(in_flight[0].batch());
      code = fate >= 35 ? ErrorCode::request_timed_out : code;
      const bool blames_first = fate == 0 && random() % 2 == 0;
      if (const auto lost =
              f.answer(in_flight[0], code, blames_first ? std::set{0} : std::set<int32_t>())) {
        REQUIRE(fate == 0);
        for (int i = 0; i < lost->count; ++i) {
          given_up.insert(lost->tag + i);
        }
      }
      in_flight.pop_front();
    }
    REQUIRE(std::ranges::adjacent_find(partition.log, std::greater_equal()) == partition.log.end());
    given_up.insert(partition.log.begin(), partition.log.end());
    REQUIRE(given_up.size() == 200);
    REQUIRE(f.queue.memory() == 0);
  }
}

} // namespace
} // namespace beck::client
