#pragma once

#include "record/batch.h"

#include <map>
#include <set>
#include <vector>

// Which transactions a backup can hold whole. It has no I/O.
//
// No request gives the ends of several partitions as of one instant, and a transaction's markers
// reach its partitions one by one. So the ends are sampled several times. What lies between sample
// r - 1 and sample r belongs to round r, and two things whose rounds differ by two or more
// certainly happened in that order.
//
// A producer writes nothing between the decision of a transaction and its last marker. So a
// transaction that was still written to two rounds after a marker is not that marker's. Nor is one
// with another epoch, which with transaction.version 2 each has (KIP-890).

namespace beck::pipeline {

/// Where a backup ends in one partition.
struct PartitionCut {
  /// Every transaction that began before this offset had ended before the first sample.
  Offset stable;
  /// The first record that is left out although it may yet be committed, or else the end.
  Offset settled;
  Offset end;
  /// The source's own end at the first sample, which open transactions do not hold back.
  Offset high_watermark;
  /// From `stable` on: the offsets from each first to each end in which a producer's batches count.
  std::map<std::pair<ProducerId, Offset>, Offset> committed;

  /// For a batch from `stable` on.
  bool includes(const record::Batch& batch) const;
};

class TransactionHistory {
public:
  /// What is known of the transactions that are open at the last sample.
  struct OpenTransactions {
    /// By the coordinators, between the last two samples.
    std::set<ProducerId> undecided;
    std::set<ProducerId> committing;
    /// For the other producers: the markers of a transaction that has one in this round or an
    /// earlier one would all have come by now.
    int32_t quiet_round = -1;
  };

  /// Each partition's batches from its last stable offset on, in order.
  void add(const TopicPartition& partition, const record::Batch& batch, int32_t round);

  /// Chooses for each producer the transactions up to the earliest point that splits none, and
  /// gives the producers for which the samples up to `last_round` show no such point. For those it
  /// takes the longest pause between two markers.
  std::set<ProducerId> choose(int32_t last_round, const OpenTransactions& open);
  bool has_open_transactions() const { return !open_.empty(); }

  /// After choose(). Each cut comes with `stable`, and with the first sample as its `end`.
  void apply_to(std::map<TopicPartition, PartitionCut>& cuts) const;

private:
  static constexpr int32_t no_marker = INT32_MAX;

  /// What one transaction has written to one partition.
  struct Part {
    const TopicPartition* partition = nullptr;
    ProducerEpoch epoch;
    Offset first;
    /// After its marker.
    Offset end;
    int32_t first_round = 0;
    int32_t last_round = 0;
    int32_t marker_round = no_marker;
    int64_t marker_ms = 0;
    bool is_aborted = false;
    bool is_chosen = false;
  };
  struct Producer {
    std::vector<Part> parts;
    std::set<int32_t> writing_rounds;
  };

  static bool splits_none(ProducerId id, const Producer& producer, int32_t round,
                          int32_t last_round, const OpenTransactions& open);
  static void choose_by_time(Producer& producer, int32_t last_round);

  std::set<TopicPartition> partitions_;
  std::map<ProducerId, Producer> producers_;
  /// The index of each part that has no marker yet.
  std::map<std::pair<const TopicPartition*, ProducerId>, size_t> open_;
};

} // namespace beck::pipeline
