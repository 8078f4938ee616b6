#include "client/consumer/fetch_queue.h"
#include "record/batch_builder.h"
#include "record/control_record.h"

#include <doctest/doctest.h>

namespace beck::client {
namespace {

using Offsets = std::vector<int64_t>;

Bytes batch_at(int64_t offset, int count, const record::BatchOptions& options = {},
               std::optional<Bytes> key = std::nullopt) {
  record::BatchBuilder builder;
  for (int i = 0; i < count; ++i) {
    builder.append({.key = key, .value = "value"});
  }
  Buffer batch = std::move(builder).finish(options);
  record::set_offset_and_epoch(batch.bytes(), Offset(offset), LeaderEpoch(3));
  return Bytes(batch.view());
}

Bytes in_transaction(int64_t offset, int64_t producer) {
  return batch_at(
      offset, 1,
      {.attributes = record::attribute::transactional, .producer_id = ProducerId(producer)});
}

Bytes marker(int64_t offset, int64_t producer, record::ControlType type) {
  return batch_at(offset, 1,
                  {.attributes = record::attribute::transactional | record::attribute::control,
                   .producer_id = ProducerId(producer)},
                  record::control_key(type));
}

struct Reading {
  void fetch(int64_t from, Bytes batches, std::vector<AbortedTransaction> aborted = {}) {
    if (!partition->taken.offset.is_set()) {
      partition->taken.offset = Offset(from);
    }
    const auto storage = std::make_shared<Bytes>(std::move(batches));
    queue.push({{partition, {Offset(from)}, *storage, std::move(aborted), storage}});
  }

  Offsets take(size_t count = SIZE_MAX) {
    Offsets offsets;
    for (; offsets.size() < count && queue.peek() != nullptr; queue.pop()) {
      offsets.push_back(queue.peek()->offset.value);
    }
    return offsets;
  }

  int64_t committable() const { return partition->safe_position().offset.value; }

  PartitionHandle partition = std::make_shared<AssignedPartition>(AssignedPartition{{"t", 0}});
  FetchQueue queue{true};
};

TEST_CASE_FIXTURE(Reading, "a fetch may start inside a batch and end inside another") {
  const Bytes batches = batch_at(0, 4, {record::Compression::lz4}) + batch_at(4, 2).substr(0, 70);
  fetch(2, batches);
  CHECK(take() == Offsets{2, 3});
  CHECK(queue.status());
  CHECK(position_after(batches, {Offset(2)})->offset == Offset(4));
}

TEST_CASE_FIXTURE(Reading, "the position passes what compaction removed") {
  Bytes compacted = batch_at(10, 2);
  store_big_endian(&compacted[record::layout::last_offset_delta], int32_t{5});
  record::seal_batch(compacted);
  fetch(3, compacted);
  CHECK(take() == Offsets{10, 11});
  CHECK(partition->taken.offset == Offset(16));
}

TEST_CASE_FIXTURE(Reading, "an aborted transaction is hidden only up to its marker") {
  using enum record::ControlType;
  const Bytes batches = in_transaction(0, 1) + in_transaction(1, 2) + batch_at(2, 1) +
                        marker(3, 1, abort) + in_transaction(4, 1) + marker(5, 2, commit) +
                        marker(6, 1, commit) + in_transaction(7, 2) + marker(8, 2, abort);
  SUBCASE("read_committed") {
    fetch(0, batches, {{ProducerId(2), Offset(7)}, {ProducerId(1), Offset(0)}});
    CHECK(take() == Offsets{1, 2, 4});
  }
  SUBCASE("read_uncommitted") {
    fetch(0, batches);
    CHECK(take() == Offsets{0, 1, 2, 4, 7});
  }
  queue.checkpoint().confirm();
  CHECK(committable() == 9);
}

TEST_CASE_FIXTURE(Reading, "a damaged batch is reported after the records before it") {
  Bytes damaged = batch_at(2, 2);
  damaged[damaged.size() - 2] ^= 1;
  fetch(0, batch_at(0, 2) + damaged + batch_at(4, 1));
  CHECK(take() == Offsets{0, 1});
  CHECK(queue.status().error().message ==
        "cannot read t-0: at offset 2: a batch is damaged: its CRC does not match");
  queue.checkpoint().confirm();
  CHECK(committable() == 2);
}

TEST_CASE_FIXTURE(Reading, "only confirmed records may be committed") {
  fetch(5, batch_at(5, 10));
  take(3);
  const Checkpoint first = queue.checkpoint();
  take(2);
  const Checkpoint second = queue.checkpoint();
  CHECK(queue.peek() != nullptr);
  CHECK(committable() == 5);
  first.confirm();
  CHECK(committable() == 8);
  CHECK_FALSE(partition->is_all_confirmed());
  second.confirm();
  CHECK(committable() == 10);
  CHECK(partition->safe_position().epoch == LeaderEpoch(3));
}

TEST_CASE_FIXTURE(Reading, "a revoked partition gives nothing more, not even what was peeked at") {
  fetch(0, batch_at(0, 5));
  take(1);
  CHECK(queue.peek() != nullptr);
  partition->is_revoked = true;
  CHECK(take().empty());
  CHECK(partition->taken.offset == Offset(1));
}

TEST_CASE_FIXTURE(Reading, "reading stops at the end, inside a batch too") {
  partition->end = Offset(3);
  fetch(0, batch_at(0, 5));
  CHECK(take() == Offsets{0, 1, 2});
  queue.checkpoint().confirm();
  CHECK(partition->is_at_end());
  CHECK(committable() == 3);
}

TEST_CASE_FIXTURE(Reading, "a queue that nobody takes from fills up") {
  int64_t count = 0;
  for (; queue.has_room() && count < 100; ++count) {
    fetch(count, batch_at(count, 1));
  }
  CHECK(count < 100);
  CHECK(std::ssize(take()) == count);
  CHECK(queue.has_room());
}

TEST_CASE("the tail is counted in records, wherever the gaps are") {
  constexpr int64_t first = 2;
  constexpr int64_t end = 12;
  for (unsigned layout = 0; layout < 1U << (end - first); ++layout) {
    const auto has_record = [&](int64_t offset) { return (layout >> (offset - first) & 1U) != 0; };
    for (int count = 0; count <= end; ++count) {
      TailSearch search(count, Offset(first), Offset(end));
      Offset position = search.advance(Offset(end));
      for (; !search.is_done(); position = search.advance(position + 1)) {
        if (has_record(position.value)) {
          search.add(position);
        }
      }
      REQUIRE(std::popcount(layout >> (position.value - first)) ==
              std::min(count, std::popcount(layout)));
    }
  }
}

} // namespace
} // namespace beck::client
