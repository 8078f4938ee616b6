#include "coordinator/transaction/transaction_shard.h"

#include <algorithm>

// What a producer can ask of its coordinator.

namespace beck::coordinator {

namespace {

using State = Transaction::State;

Error unknown_producer(ProducerId producer) {
  return failure(ErrorCode::invalid_producer_id_mapping,
                 "producer {} does not have this transactional id, which may have expired",
                 producer);
}

Error fenced(ProducerIdentity producer) {
  return failure(
      ErrorCode::producer_fenced,
      "epoch {} of producer {} is over: its transaction timed out, or another producer took its id",
      producer.epoch, producer.id);
}

Error still_ending() {
  return {ErrorCode::concurrent_transactions, "the transaction before is still being ended"};
}

/// Whether `producer` had the id until its epochs ran out, and may have missed the news.
bool was_replaced(const Transaction& transaction, ProducerIdentity producer) {
  return producer.id == transaction.previous_id && producer.id != transaction.producer.id &&
         is_exhausted(producer.epoch);
}

} // namespace

Result<ProducerIdentity> TransactionShard::initialize(const std::string& id, int32_t timeout_ms,
                                                      std::optional<ProducerIdentity> claimed,
                                                      Effects& effects) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) {
    BECK_ASSIGN(const ProducerId first, host_->new_producer_id());
    return store(id, {.producer = {first, ProducerEpoch(0)}, .timeout_ms = timeout_ms}, effects)
        .stored.producer;
  }
  Entry& entry = found->second;
  const Transaction& stored = entry.stored;
  if (claimed && claimed->id != stored.producer.id && !was_replaced(stored, *claimed)) {
    return fenced(*claimed);
  }
  if (!stored.is_at_rest()) {
    BECK_TRY(stored.is_prepared() ? Status() : fence(id, effects));
    return still_ending();
  }
  const bool is_retry = claimed && *claimed != stored.producer;
  if (is_retry && claimed->epoch != entry.last_epoch) {
    return fenced(*claimed);
  }
  Transaction next{
      .producer = stored.producer, .bumps_epoch = stored.bumps_epoch, .timeout_ms = timeout_ms};
  if (!is_retry && is_exhausted(stored.producer.epoch)) {
    BECK_ASSIGN(const ProducerId fresh, host_->new_producer_id());
    next.producer = {fresh, ProducerEpoch(0)};
  } else if (!is_retry) {
    next.producer.epoch = stored.producer.epoch.next();
  }
  entry.last_epoch = claimed ? claimed->epoch : ProducerEpoch();
  return store(id, std::move(next), effects).stored.producer;
}

Result<const TransactionShard::Entry*>
TransactionShard::find_held_by(const std::string& id, ProducerIdentity producer) const {
  const auto found = entries_.find(id);
  if (found == entries_.end() || found->second.stored.producer.id != producer.id) {
    return unknown_producer(producer.id);
  }
  if (found->second.stored.producer.epoch != producer.epoch) {
    return fenced(producer);
  }
  return &found->second;
}

Status TransactionShard::add_partitions(const std::string& id, ProducerIdentity producer,
                                        const std::set<TopicPartition>& partitions,
                                        bool bumps_epoch, Effects& effects) {
  BECK_ASSIGN(const auto missing, verify(id, producer, partitions));
  const Transaction& stored = entries_.at(id).stored;
  if (stored.state == State::ongoing && missing.empty()) {
    return {};
  }
  Transaction next = stored;
  next.start_ms = next.state == State::ongoing ? next.start_ms : effects.wall_ms;
  next.state = State::ongoing;
  next.bumps_epoch = bumps_epoch;
  next.partitions.insert(missing.begin(), missing.end());
  store(id, std::move(next), effects);
  watch_timeout(id, effects);
  return {};
}

Result<std::set<TopicPartition>>
TransactionShard::verify(const std::string& id, ProducerIdentity producer,
                         std::set<TopicPartition> partitions) const {
  // Its next id is not on record until the markers are written.
  if (const auto found = entries_.find(id); found != entries_.end() &&
                                            found->second.stored.is_prepared() &&
                                            found->second.stored.successor() == producer) {
    return still_ending();
  }
  BECK_ASSIGN(const Entry* const entry, find_held_by(id, producer));
  if (entry->stored.is_prepared()) {
    return still_ending();
  }
  std::erase_if(partitions, [&](const TopicPartition& each) {
    return entry->stored.partitions.contains(each);
  });
  return partitions;
}

Result<ProducerIdentity> TransactionShard::end(const std::string& id, ProducerIdentity producer,
                                               bool commits, bool bumps_epoch, Effects& effects) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) {
    return unknown_producer(producer.id);
  }
  const Transaction& stored = found->second.stored;
  // A decision that brings a new epoch leaves whoever asks again one epoch behind. Any other
  // leaves no way to tell that from a request about a transaction with no partitions.
  const bool is_behind =
      (producer.id == stored.producer.id && producer.epoch.next() == stored.producer.epoch) ||
      (was_replaced(stored, producer) && stored.producer.epoch == ProducerEpoch(0));
  const bool is_decided = stored.state != State::empty && stored.state != State::ongoing;
  const bool is_retry = is_decided && (bumps_epoch ? is_behind : producer == stored.producer);
  if (!is_retry) {
    BECK_TRY(find_held_by(id, producer));
    if (stored.is_prepared()) {
      return fenced(producer);
    }
  }
  const bool may_decide = stored.state == State::ongoing || (bumps_epoch && !commits);
  if (is_retry ? commits != stored.commits() : !may_decide) {
    return failure(ErrorCode::invalid_txn_state, "a transaction in the state {} cannot {}",
                   name_of(stored.state), commits ? "commit" : "abort");
  }
  if (is_retry && stored.is_prepared()) {
    return still_ending();
  }
  BECK_TRY(is_retry ? Status() : decide(id, commits, bumps_epoch, effects));
  return stored.successor();
}

Status TransactionShard::decide(const std::string& id, bool commits, bool bumps_epoch,
                                Effects& effects) {
  Entry& entry = entries_.at(id);
  Transaction next = entry.stored;
  if (bumps_epoch && is_exhausted(next.producer.epoch)) {
    BECK_ASSIGN(next.next_id, host_->new_producer_id());
  }
  if (bumps_epoch) {
    entry.last_epoch = std::exchange(next.producer.epoch, epoch_after(next.producer.epoch));
  }
  next.start_ms = next.state == State::ongoing ? next.start_ms : effects.wall_ms;
  next.state = commits ? State::prepare_commit : State::prepare_abort;
  next.bumps_epoch = bumps_epoch;
  store(id, std::move(next), effects);
  send_markers(id, effects);
  return {};
}

} // namespace beck::coordinator
