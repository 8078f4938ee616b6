#pragma once

#include "record/transaction_marker.h"
#include "storage/index_entry.h"
#include "storage/producer_snapshot.h"

#include <set>
#include <unordered_map>

namespace beck::storage {

/// Where a batch is in its log.
struct Appended {
  Offset base_offset;
  Offset next_offset;
  /// The batch's greatest.
  int64_t timestamp = -1;
};

/// The producer state: what one partition remembers of each idempotent producer, to tell a retry
/// from a new batch, and of the transactions that are open.
class ProducerState {
public:
  /// A producer may have this many batches in flight to one leader. Java's goes on with a new
  /// leader while the old one has yet to answer, so as many are kept for each of the last leader
  /// epochs.
  static constexpr size_t remembered_batches = 5;
  static constexpr size_t remembered_epochs = 3;

  ProducerState() = default;
  explicit ProducerState(const std::vector<ProducerSnapshotEntry>& snapshot);

  /// Nothing if the batch may be appended, or where it already is. Fails with
  /// INVALID_PRODUCER_EPOCH, OUT_OF_ORDER_SEQUENCE_NUMBER or INVALID_TXN_STATE.
  Result<std::optional<Appended>> check(const record::Batch& batch) const;
  /// Fails with INVALID_PRODUCER_EPOCH or TRANSACTION_COORDINATOR_FENCED.
  Status check(const record::TransactionMarker& marker) const;
  /// Fails with INVALID_PRODUCER_EPOCH if a later epoch has been seen.
  Status check_epoch(ProducerId id, ProducerEpoch epoch) const;
  /// Whether the batch's sequence number is one that its producer has already gone past.
  bool is_behind(const record::Batch& batch) const;
  bool has_batches_of(ProducerId id) const;
  bool is_in_transaction(ProducerId id, ProducerEpoch epoch) const;
  /// Unset unless the producer has a transaction open.
  Offset transaction_start(ProducerId id) const;

  /// Takes note of the log's next batch. Only its header is needed, except to learn a
  /// marker's coordinator epoch.
  void apply(const record::Batch& batch);

  /// Takes note of a batch from before the snapshot, which holds only each producer's last.
  void recall(const record::Batch& batch);

  /// Forgets producers whose last timestamp is before `cutoff_ms` and that have no transaction
  /// open.
  void expire(int64_t cutoff_ms);

  std::vector<ProducerSnapshotEntry> snapshot() const;

  /// Where the oldest open transaction starts, leaving out one producer's. Unset if none is open.
  Offset first_unstable_offset(ProducerId except = ProducerId()) const;
  /// The index entry for the log's next batch, if that aborts a transaction. It needs all of it.
  std::optional<AbortedTransactionEntry> aborted_by(const record::Batch& batch) const;

private:
  struct BatchMetadata {
    int32_t first_sequence = 0;
    int32_t last_sequence = 0;
    Appended place;
    LeaderEpoch leader_epoch;
  };
  struct Producer {
    ProducerEpoch epoch;
    /// Oldest first.
    std::vector<BatchMetadata> batches;
    int64_t last_timestamp = -1;
    int32_t coordinator_epoch = -1;
    Offset transaction_first_offset;
  };

  static void remember(Producer& producer, const record::Batch& batch);

  const Producer* find(ProducerId id) const;

  std::unordered_map<int64_t, Producer> producers_;
  /// The open transactions, by where they start.
  std::set<std::pair<Offset, ProducerId>> open_;
};

} // namespace beck::storage
