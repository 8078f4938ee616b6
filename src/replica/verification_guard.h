#pragma once

#include "storage/producer_state.h"

#include <map>

namespace beck::replica {

/// Kafka's verification guard. It shows that no marker has come since a producer's coordinator was
/// asked about a partition.
using VerificationGuard = Id<struct VerificationGuardTag, int64_t>;

/// A batch that is to be written in a transaction.
struct TransactionalWrite {
  ProducerId producer_id;
  ProducerEpoch epoch;
  int32_t base_sequence = record::no_sequence;
  /// The write itself adds the partition to the transaction, and each transaction has a new epoch.
  bool adds_partition = false;
};

/// The producers that are about to open a transaction in one partition (KIP-890).
///
/// A batch that came after its transaction's marker would open one that nobody ever ends. So the
/// first batch takes a guard, has the coordinator verify the transaction, and shows the guard to be
/// appended. A marker meanwhile makes the guard void. It is used under its partition's lock.
class TransactionVerifications {
public:
  /// Unset if the transaction is open here already, and so needs none.
  Result<VerificationGuard> start(const TransactionalWrite& write,
                                  const storage::ProducerState& producers, int64_t now_ms);
  /// Fails with INVALID_PRODUCER_EPOCH, INVALID_TXN_STATE or OUT_OF_ORDER_SEQUENCE_NUMBER or, if
  /// the producer has done nothing wrong, with a code after which it retries.
  /// `write.adds_partition` is ignored.
  Status check(const TransactionalWrite& write, VerificationGuard guard,
               const storage::ProducerState& producers) const;

  void note_batch(ProducerId id) { entries_.erase(id); }
  void note_marker(const record::TransactionMarker& marker);
  /// Makes every guard void, since another leader may write markers meanwhile.
  void note_new_leader_epoch();
  void expire(int64_t cutoff_ms);

private:
  struct Entry {
    VerificationGuard guard;
    /// Of the batches that have asked in the latest epoch, the one that must go first.
    TransactionalWrite first;
    int64_t started_ms = 0;
  };

  std::map<ProducerId, Entry> entries_;
  VerificationGuard last_guard_;
  VerificationGuard last_of_earlier_epochs_;
};

} // namespace beck::replica
