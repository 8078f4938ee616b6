#include "pipeline/backup/transaction_history.h"

#include "record/control_record.h"

#include <algorithm>

namespace beck::pipeline {

bool PartitionCut::includes(const record::Batch& batch) const {
  if (batch.is_control() || !batch.is_transactional()) {
    return !batch.is_control();
  }
  const auto after = committed.upper_bound({batch.producer_id(), batch.base_offset()});
  return after != committed.begin() && std::prev(after)->first.first == batch.producer_id() &&
         batch.base_offset() < std::prev(after)->second;
}

void TransactionHistory::add(const TopicPartition& partition, const record::Batch& batch,
                             int32_t round) {
  if (!batch.is_transactional()) {
    if (round == 0) {
      plain_ends_[partition] = batch.next_offset();
    }
    return;
  }
  const std::pair key(&*partitions_.insert(partition).first, batch.producer_id());
  Producer& producer = producers_[batch.producer_id()];
  if (!batch.is_control()) {
    const auto [open, is_new] = open_.emplace(key, producer.parts.size());
    if (is_new) {
      producer.parts.push_back({.partition = key.first,
                                .epoch = batch.producer_epoch(),
                                .first = batch.base_offset(),
                                .first_round = round});
    }
    producer.parts[open->second].last_round = round;
    producer.writing_rounds.insert(round);
  } else if (const auto ended = open_.extract(key)) {
    Part& part = producer.parts[ended.mapped()];
    part.end = batch.next_offset();
    part.marker_round = round;
    part.marker_ms = batch.max_timestamp();
    part.is_aborted = control_type_of(batch) != record::ControlType::commit;
  }
}

// Whether no transaction has one commit marker in `round` or before, and another after it.
bool TransactionHistory::splits_none(ProducerId id, const Producer& producer, int32_t round,
                                     int32_t last_round, const OpenTransactions& open) {
  // Round 0 stands for all that came before it too, with any epoch.
  std::map<ProducerEpoch, int32_t> last_markers;
  for (const Part& part : producer.parts) {
    if (part.marker_round <= round && !part.is_aborted) {
      last_markers[part.epoch] = std::max(last_markers[part.epoch], part.marker_round);
    }
  }
  return std::ranges::all_of(producer.parts, [&](const Part& part) {
    if (part.marker_round <= round || part.is_aborted) {
      return true;
    }
    const int32_t last_marker = last_markers[part.epoch];
    const auto later_write = producer.writing_rounds.lower_bound(last_marker + 2);
    if (part.last_round >= last_marker + 2 ||
        (later_write != producer.writing_rounds.end() &&
         *later_write + 2 <= std::min(part.marker_round, last_round + 1))) {
      return true;
    }
    if (part.marker_round != no_marker || open.committing.contains(id)) {
      return false;
    }
    return open.undecided.contains(id) ? part.first_round < last_round
                                       : last_marker <= open.quiet_round;
  });
}

void TransactionHistory::choose_by_time(Producer& producer, int32_t last_round) {
  std::vector<Part*> ended;
  for (Part& part : producer.parts) {
    part.is_chosen = part.marker_round == 0;
    if (part.marker_round > 0 && part.marker_round < last_round) {
      ended.push_back(&part);
    }
  }
  std::ranges::sort(ended, {}, &Part::marker_ms);
  size_t count = 0;
  for (size_t next = 1; next < ended.size(); ++next) {
    const auto pause_before = [&](size_t index) {
      return ended[index]->marker_ms - ended[index - 1]->marker_ms;
    };
    count = count == 0 || pause_before(next) > pause_before(count) ? next : count;
  }
  for (Part* part : std::span(ended).first(count)) {
    part->is_chosen = true;
  }
}

std::set<ProducerId> TransactionHistory::choose(int32_t last_round, const OpenTransactions& open) {
  std::set<ProducerId> unproven;
  for (auto& [id, producer] : producers_) {
    // A transaction with a marker in the last round may have parts that no sample has reached.
    std::set<int32_t> candidates = {0};
    for (const Part& part : producer.parts) {
      candidates.insert(part.marker_round < last_round ? part.marker_round : 0);
    }
    const auto round = std::find_if(candidates.begin(), candidates.end(),
                                    [&, id = id, &producer = producer](int32_t each) {
                                      return splits_none(id, producer, each, last_round, open);
                                    });
    if (round == candidates.end()) {
      unproven.insert(id);
      choose_by_time(producer, last_round);
      continue;
    }
    for (Part& part : producer.parts) {
      part.is_chosen = part.marker_round <= *round;
    }
  }
  return unproven;
}

void TransactionHistory::apply_to(std::map<TopicPartition, PartitionCut>& cuts) const {
  for (auto& [name, cut] : cuts) {
    cut.settled = Offset(INT64_MAX);
    cut.end = cut.high_watermark;
  }
  for (const auto& [id, producer] : producers_) {
    for (const Part& part : producer.parts) {
      PartitionCut& cut = cuts.at(*part.partition);
      if (!part.is_chosen && !part.is_aborted) {
        cut.settled = std::min(cut.settled, part.first);
        cut.end = std::min(cut.end, part.first);
      }
    }
  }
  // The log goes on past a transaction that is left out only to complete one that is not.
  for (const auto& [id, producer] : producers_) {
    for (const Part& part : producer.parts) {
      PartitionCut& cut = cuts.at(*part.partition);
      if (part.is_chosen && !part.is_aborted) {
        cut.committed[{id, part.first}] = part.end;
        cut.end = std::max(cut.end, part.end);
      }
    }
  }
  for (auto& [name, cut] : cuts) {
    cut.settled = std::min(cut.settled, cut.end);
    cut.holds_records_back = plain_ends_.contains(name) && plain_ends_.at(name) > cut.end;
  }
}

} // namespace beck::pipeline
