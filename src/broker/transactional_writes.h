#pragma once

#include "replica/partition.h"

// What Produce and TxnOffsetCommit do before they write in a transaction (KIP-890).

namespace beck::coordinator {
class PartitionVerifier;
}

namespace beck::broker {

/// The partitions that one request writes to in a transaction, and whether each may be.
class TransactionalWrites {
public:
  /// What the version of the request says of its client.
  enum class TransactionProtocol : uint8_t {
    /// It has added the partitions itself.
    explicit_add,
    /// The same, and it knows TRANSACTION_ABORTABLE.
    abortable,
    /// Writing adds them to the transaction.
    implicit_add,
  };

  static constexpr TransactionProtocol flow_of(int16_t version, int16_t abortable_since,
                                               int16_t implicit_since) {
    if (version >= implicit_since) {
      return TransactionProtocol::implicit_add;
    }
    return version >= abortable_since ? TransactionProtocol::abortable
                                      : TransactionProtocol::explicit_add;
  }

  TransactionalWrites(std::string transactional_id, TransactionProtocol flow)
      : id_(std::move(transactional_id)), flow_(flow) {}

  /// Notes a write. All must be by one producer, or all are refused.
  void add(replica::Partition& partition, ProducerId producer, ProducerEpoch epoch,
           int32_t base_sequence);
  /// Whether any is the transaction's first in its partition, so that verify() must come next.
  bool needs_coordinator(const config::BrokerSettings& settings) const;
  /// Calls `done` on another thread. This must last until then.
  void verify(coordinator::PartitionVerifier& verifier, Task done);

  /// What to append with, or the coordinator's refusal in a code that the client knows.
  Result<replica::VerificationGuard> guard_for(const replica::Partition& partition) const;

private:
  Error for_client(Error error) const;

  std::string id_;
  TransactionProtocol flow_;
  std::optional<std::pair<ProducerId, ProducerEpoch>> producer_;
  bool has_several_producers_ = false;
  /// Only for the partitions in which the transaction is not open yet.
  std::map<TopicPartition, replica::VerificationGuard> guards_;
  std::map<TopicPartition, Error> refusals_;
};

} // namespace beck::broker
