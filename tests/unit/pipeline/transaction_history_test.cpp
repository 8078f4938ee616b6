#include "pipeline/backup/transaction_history.h"
#include "record/batch_builder.h"
#include "record/transaction_marker.h"

#include <algorithm>
#include <doctest/doctest.h>
#include <random>

namespace beck::pipeline {
namespace {

constexpr int partition_count = 3;

/// Producers that write transactions to a few partitions, a batch or a marker in each step.
class Writers {
public:
  struct Entry {
    Buffer batch;
    /// Of a batch with records.
    std::optional<size_t> transaction;
  };
  struct Transaction {
    bool commits = false;
    bool is_complete = false;
    int batch_count = 0;
  };

  Writers(uint32_t seed, bool bumps_epochs) : random_(seed), bumps_epochs_(bumps_epochs) {}

  void run(uint32_t most_steps) {
    for (uint32_t left = random_() % (most_steps + 1); left > 0; --left) {
      step(random_() % producers_.size());
    }
  }

  Offset end_of(int partition) const { return Offset(std::ssize(logs[partition])); }
  Offset stable_end_of(int partition) const {
    Offset end = end_of(partition);
    for (const Producer& producer : producers_) {
      end =
          producer.firsts.contains(partition) ? std::min(end, producer.firsts.at(partition)) : end;
    }
    return end;
  }

  std::array<std::vector<Entry>, partition_count> logs;
  std::vector<Transaction> transactions;

private:
  struct Producer {
    size_t transaction = 0;
    int16_t epoch = 0;
    bool is_ending = false;
    /// Of the partitions that have yet to get a marker.
    std::map<int, Offset> firsts;
  };

  void append(int partition, Buffer batch, std::optional<size_t> transaction) {
    record::set_offset_and_epoch(batch.bytes(), end_of(partition), LeaderEpoch(0));
    logs[partition].push_back({std::move(batch), transaction});
  }

  void step(size_t index) {
    Producer& producer = producers_[index];
    const ProducerId id(static_cast<int64_t>(index));
    if (producer.firsts.empty()) {
      producer = {transactions.size(), static_cast<int16_t>(producer.epoch + bumps_epochs_)};
      transactions.push_back({.commits = random_() % 4 != 0});
    }
    Transaction& transaction = transactions[producer.transaction];
    producer.is_ending = producer.is_ending || (!producer.firsts.empty() && random_() % 3 == 0);
    if (producer.is_ending) {
      const auto part =
          std::next(producer.firsts.begin(), static_cast<int>(random_() % producer.firsts.size()));
      const record::TransactionMarker marker{.producer_id = id,
                                             .producer_epoch = ProducerEpoch(producer.epoch),
                                             .commits = transaction.commits};
      append(producer.firsts.extract(part).key(), marker.to_batch(0), std::nullopt);
      transaction.is_complete = producer.firsts.empty();
      return;
    }
    const auto partition = static_cast<int>(random_() % partition_count);
    producer.firsts.emplace(partition, end_of(partition));
    record::BatchBuilder builder;
    builder.append({});
    append(partition,
           std::move(builder).finish({.attributes = record::attribute::transactional,
                                      .producer_id = id,
                                      .producer_epoch = ProducerEpoch(producer.epoch)}),
           producer.transaction);
    ++transaction.batch_count;
  }

  std::mt19937 random_;
  bool bumps_epochs_;
  std::array<Producer, 3> producers_;
};

/// Samples the ends while the writers go on, as a backup does. Nothing if it finds no cut.
std::optional<std::map<TopicPartition, PartitionCut>> find_cut(Writers& writers, uint32_t pace) {
  std::map<TopicPartition, PartitionCut> cuts;
  std::array<Offset, partition_count> read_ends;
  for (int partition = 0; partition < partition_count; ++partition) {
    cuts[{"t", partition}].stable = read_ends[partition] = writers.stable_end_of(partition);
    writers.run(pace);
  }
  TransactionHistory history;
  for (int32_t round = 0; round < 100; ++round) {
    for (int partition = 0; partition < partition_count; ++partition) {
      for (Offset& next = read_ends[partition]; next < writers.end_of(partition); next = next + 1) {
        history.add({"t", partition},
                    record::Batch(writers.logs[partition][next.value].batch.view()), round);
      }
      if (round == 0) {
        cuts[{"t", partition}].high_watermark = writers.end_of(partition);
      }
      writers.run(pace);
    }
    if (round > 0 && history.choose(round, {}).empty()) {
      history.apply_to(cuts);
      return cuts;
    }
  }
  return std::nullopt;
}

TEST_CASE("a cut has each transaction whole or not at all, and all that were complete before it") {
  int found_count = 0;
  int holes = 0;
  constexpr uint32_t seed_count = 600;
  for (uint32_t seed = 0; seed < seed_count; ++seed) {
    CAPTURE(seed);
    Writers writers(seed, seed % 2 == 0);
    writers.run(60);
    const std::vector<Writers::Transaction> before = writers.transactions;
    const auto cuts = find_cut(writers, 1 + (seed % 3));
    if (!cuts) {
      continue;
    }
    ++found_count;
    std::vector<int> kept(writers.transactions.size());
    for (const auto& [name, cut] : *cuts) {
      holes += cut.settled < cut.end ? 1 : 0;
      for (Offset offset(0); offset < cut.end; offset = offset + 1) {
        const Writers::Entry& entry = writers.logs[name.partition][offset.value];
        if (!entry.transaction) {
          continue;
        }
        const bool commits = writers.transactions[*entry.transaction].commits;
        const bool is_kept =
            offset < cut.stable ? commits : cut.includes(record::Batch(entry.batch.view()));
        kept[*entry.transaction] += is_kept ? 1 : 0;
        // The next run does not look at what is settled again.
        REQUIRE((offset >= cut.settled || is_kept == commits));
      }
    }
    for (size_t index = 0; index < kept.size(); ++index) {
      const Writers::Transaction& transaction = writers.transactions[index];
      const bool is_due = index < before.size() && before[index].is_complete;
      if (kept[index] > 0 || (is_due && transaction.commits)) {
        REQUIRE(transaction.commits);
        REQUIRE(kept[index] == transaction.batch_count);
      }
    }
  }
  CHECK(found_count > seed_count * 95 / 100);
  CHECK(holes > 0);
}

} // namespace
} // namespace beck::pipeline
