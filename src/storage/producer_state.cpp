#include "storage/producer_state.h"

#include "record/control_record.h"

#include <algorithm>

namespace beck::storage {
namespace {

/// Only a leader's appends are held to this. Recovery and followers take what is in the log.
constexpr size_t max_producers = 1'000'000;

} // namespace

ProducerState::ProducerState(const std::vector<ProducerSnapshotEntry>& snapshot) {
  for (const ProducerSnapshotEntry& entry : snapshot) {
    Producer& producer = producers_[entry.producer_id.value];
    producer = {
        entry.epoch, {}, entry.timestamp, entry.coordinator_epoch, entry.transaction_first_offset};
    if (entry.transaction_first_offset.is_set()) {
      open_.emplace(entry.transaction_first_offset, entry.producer_id);
    }
    if (entry.last_offset.is_set()) {
      producer.batches.push_back(
          {record::advance_sequence(entry.last_sequence, -int64_t{entry.offset_delta}),
           entry.last_sequence,
           {entry.last_offset - entry.offset_delta, entry.last_offset + 1, entry.timestamp}});
    }
  }
}

const ProducerState::Producer* ProducerState::find(ProducerId id) const {
  const auto found = producers_.find(id.value);
  return found != producers_.end() ? &found->second : nullptr;
}

Status ProducerState::check_epoch(ProducerId id, ProducerEpoch epoch) const {
  if (const Producer* producer = find(id); producer != nullptr && epoch < producer->epoch) {
    return failure(ErrorCode::invalid_producer_epoch, "producer {} has moved from epoch {} to {}",
                   id, epoch, producer->epoch);
  }
  return {};
}

bool ProducerState::has_batches_of(ProducerId id) const {
  const Producer* producer = find(id);
  return producer != nullptr && !producer->batches.empty();
}

bool ProducerState::is_in_transaction(ProducerId id, ProducerEpoch epoch) const {
  return transaction_start(id).is_set() && find(id)->epoch == epoch;
}

Offset ProducerState::transaction_start(ProducerId id) const {
  const Producer* producer = find(id);
  return producer != nullptr ? producer->transaction_first_offset : Offset();
}

Status ProducerState::check(const record::TransactionMarker& marker) const {
  const ProducerId id = marker.producer_id;
  BECK_TRY(check_epoch(id, marker.producer_epoch));
  // A marker that comes again must not end the transaction that has begun in the epoch it gave.
  if (marker.bumps_epoch && marker.producer_epoch != ProducerEpoch(INT16_MAX) &&
      is_in_transaction(id, marker.producer_epoch)) {
    return failure(ErrorCode::invalid_producer_epoch,
                   "producer {} has begun another transaction in epoch {}", id,
                   marker.producer_epoch);
  }
  if (const Producer* producer = find(id);
      producer != nullptr && marker.coordinator_epoch < producer->coordinator_epoch) {
    return failure(ErrorCode::transaction_coordinator_fenced,
                   "the coordinator of producer {} has moved from epoch {} to {}", id,
                   marker.coordinator_epoch, producer->coordinator_epoch);
  }
  return {};
}

Result<std::optional<Appended>> ProducerState::check(const record::Batch& batch) const {
  const auto found = producers_.find(batch.producer_id().value);
  // A producer that is new here, or was forgotten, may start at any sequence (KIP-360).
  if (found == producers_.end()) {
    if (producers_.size() >= max_producers) {
      return failure(ErrorCode::policy_violation,
                     "the partition remembers the limit of {} producer ids; reuse producers, or "
                     "lower producer.id.expiration.ms",
                     max_producers);
    }
    return std::nullopt;
  }
  const Producer& producer = found->second;
  BECK_TRY(check_epoch(batch.producer_id(), batch.producer_epoch()));
  int32_t expected = 0;
  if (batch.producer_epoch() == producer.epoch) {
    for (const BatchMetadata& past : producer.batches) {
      if (past.first_sequence == batch.base_sequence() &&
          past.last_sequence == batch.last_sequence()) {
        return past.place;
      }
      expected = record::advance_sequence(past.last_sequence, 1);
    }
  }
  if (batch.base_sequence() != expected && producer.epoch != ProducerEpoch()) {
    return failure(ErrorCode::out_of_order_sequence_number,
                   "producer {} sent sequence number {} where {} comes next", batch.producer_id(),
                   batch.base_sequence(), expected);
  }
  if (producer.transaction_first_offset.is_set() && !batch.is_transactional()) {
    return failure(ErrorCode::invalid_txn_state,
                   "producer {} has a transaction open, and the batch is not part of it",
                   batch.producer_id());
  }
  return std::nullopt;
}

bool ProducerState::is_behind(const record::Batch& batch) const {
  const Producer* producer = find(batch.producer_id());
  if (producer == nullptr || producer->epoch != batch.producer_epoch() ||
      producer->batches.empty()) {
    return false;
  }
  // Sequence numbers wrap around.
  const int64_t distance = int64_t{producer->batches.back().last_sequence} - batch.last_sequence();
  return (distance & INT32_MAX) < INT32_MAX / 2;
}

void ProducerState::apply(const record::Batch& batch) {
  if (!batch.producer_id().is_set()) {
    return;
  }
  Producer& producer = producers_[batch.producer_id().value];
  if (std::exchange(producer.epoch, batch.producer_epoch()) != batch.producer_epoch()) {
    producer.batches.clear();
  }
  producer.last_timestamp = batch.max_timestamp();
  if (batch.is_control()) {
    open_.erase({std::exchange(producer.transaction_first_offset, Offset()), batch.producer_id()});
    producer.coordinator_epoch =
        record::coordinator_epoch_of(batch).value_or(producer.coordinator_epoch);
    return;
  }
  if (batch.is_transactional() && !producer.transaction_first_offset.is_set()) {
    producer.transaction_first_offset = batch.base_offset();
    open_.emplace(batch.base_offset(), batch.producer_id());
  }
  remember(producer, batch);
}

void ProducerState::recall(const record::Batch& batch) {
  const auto found = producers_.find(batch.producer_id().value);
  if (found != producers_.end() && found->second.epoch == batch.producer_epoch() &&
      !batch.is_control()) {
    remember(found->second, batch);
  }
}

void ProducerState::remember(Producer& producer, const record::Batch& batch) {
  auto& batches = producer.batches;
  const auto next = std::ranges::find_if(batches, [&](const BatchMetadata& past) {
    return past.place.base_offset >= batch.base_offset();
  });
  if (next != batches.end() && next->place.base_offset == batch.base_offset()) {
    return;
  }
  const LeaderEpoch epoch = batch.leader_epoch();
  batches.insert(next, {.first_sequence = batch.base_sequence(),
                        .last_sequence = batch.last_sequence(),
                        .place = {batch.base_offset(), batch.next_offset(), batch.max_timestamp()},
                        .leader_epoch = epoch});
  if (std::cmp_greater(std::ranges::count(batches, epoch, &BatchMetadata::leader_epoch),
                       remembered_batches)) {
    batches.erase(std::ranges::find(batches, epoch, &BatchMetadata::leader_epoch));
  } else if (batches.size() > remembered_batches * remembered_epochs) {
    batches.erase(batches.begin());
  }
}

void ProducerState::expire(int64_t cutoff_ms) {
  std::erase_if(producers_, [&](const auto& entry) {
    return entry.second.last_timestamp < cutoff_ms &&
           !entry.second.transaction_first_offset.is_set();
  });
}

Offset ProducerState::first_unstable_offset(ProducerId except) const {
  for (const auto& [start, id] : open_) {
    if (id != except) {
      return start;
    }
  }
  return {};
}

std::optional<AbortedTransactionEntry> ProducerState::aborted_by(const record::Batch& batch) const {
  const Offset start = batch.is_control() ? transaction_start(batch.producer_id()) : Offset();
  if (!start.is_set() || record::control_type_of(batch) != record::ControlType::abort) {
    return std::nullopt;
  }
  const Offset unstable = first_unstable_offset(batch.producer_id());
  return AbortedTransactionEntry{0, batch.producer_id(), start, batch.last_offset(),
                                 unstable.is_set() ? unstable : batch.next_offset()};
}

std::vector<ProducerSnapshotEntry> ProducerState::snapshot() const {
  std::vector<ProducerSnapshotEntry> entries;
  for (const auto& [id, producer] : producers_) {
    ProducerSnapshotEntry& entry = entries.emplace_back(
        ProducerSnapshotEntry{.producer_id = ProducerId(id),
                              .epoch = producer.epoch,
                              .timestamp = producer.last_timestamp,
                              .coordinator_epoch = producer.coordinator_epoch,
                              .transaction_first_offset = producer.transaction_first_offset});
    if (!producer.batches.empty()) {
      const BatchMetadata& last = producer.batches.back();
      entry.last_sequence = last.last_sequence;
      entry.last_offset = last.place.next_offset - 1;
      entry.offset_delta = static_cast<int32_t>(entry.last_offset - last.place.base_offset);
    }
  }
  std::ranges::sort(entries, {}, &ProducerSnapshotEntry::producer_id);
  return entries;
}

} // namespace beck::storage
