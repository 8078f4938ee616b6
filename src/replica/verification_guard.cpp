#include "replica/verification_guard.h"

namespace beck::replica {

Result<VerificationGuard> TransactionVerifications::start(const TransactionalWrite& write,
                                                          const storage::ProducerState& producers,
                                                          int64_t now_ms) {
  BECK_TRY(producers.check_epoch(write.producer_id, write.epoch));
  if (producers.is_in_transaction(write.producer_id, write.epoch)) {
    return VerificationGuard();
  }
  const auto [place, is_new] = entries_.try_emplace(write.producer_id);
  Entry& entry = place->second;
  if (is_new) {
    entry.guard = last_guard_ = last_guard_.next();
  }
  if (is_new || write.epoch > entry.first.epoch ||
      (write.epoch == entry.first.epoch && write.base_sequence < entry.first.base_sequence)) {
    entry.first = write;
  }
  entry.started_ms = now_ms;
  return entry.guard;
}

Status TransactionVerifications::check(const TransactionalWrite& write, VerificationGuard guard,
                                       const storage::ProducerState& producers) const {
  const ProducerId id = write.producer_id;
  BECK_TRY(producers.check_epoch(id, write.epoch));
  if (producers.is_in_transaction(id, write.epoch)) {
    return {};
  }
  if (guard.is_set() && guard <= last_of_earlier_epochs_) {
    return failure(ErrorCode::not_leader_or_follower,
                   "the leader epoch changed while the coordinator of producer {} was asked", id);
  }
  const auto found = entries_.find(id);
  if (found == entries_.end() || found->second.guard != guard) {
    return failure(ErrorCode::invalid_txn_state,
                   "the transaction of producer {} ended before this batch came", id);
  }
  const TransactionalWrite& first = found->second.first;
  // The first batch was put off here. If a later leader has taken it since, the producer would
  // take OUT_OF_ORDER_SEQUENCE_NUMBER for lost records, and give the transaction up.
  if (first.adds_partition && first.epoch == write.epoch && first.base_sequence == 0 &&
      write.base_sequence > 0) {
    return failure(ErrorCode::not_enough_replicas,
                   "the first batch of the transaction of producer {} has yet to be written", id);
  }
  // Where the log knows no sequence number, a batch must not overtake one that is being retried.
  if (!producers.has_batches_of(id) &&
      write.base_sequence > (first.adds_partition ? 0 : first.base_sequence)) {
    return failure(ErrorCode::out_of_order_sequence_number,
                   "producer {} sent sequence number {} ahead of an earlier one", id,
                   write.base_sequence);
  }
  return {};
}

void TransactionVerifications::note_marker(const record::TransactionMarker& marker) {
  const auto found = entries_.find(marker.producer_id);
  // A marker that gives the epoch of the waiting batch, or an earlier one, ends an earlier
  // transaction.
  if (found != entries_.end() &&
      !(found->second.first.adds_partition && found->second.first.epoch >= marker.producer_epoch)) {
    entries_.erase(found);
  }
}

void TransactionVerifications::note_new_leader_epoch() {
  entries_.clear();
  last_of_earlier_epochs_ = last_guard_;
}

void TransactionVerifications::expire(int64_t cutoff_ms) {
  std::erase_if(entries_, [&](const auto& entry) { return entry.second.started_ms < cutoff_ms; });
}

} // namespace beck::replica
