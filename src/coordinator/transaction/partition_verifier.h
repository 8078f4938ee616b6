#pragma once

#include "coordinator/transaction/transaction_coordinator.h"

namespace beck::protocol {
struct AddPartitionsToTxnRequest;
}

namespace beck::coordinator {

template <class Request> class InterBrokerSender;

/// Asks a transaction's coordinator, on whichever broker, about the partitions that its producer is
/// writing to here (KIP-890). Any thread may call it, and callbacks run on the coordinators' loop.
class PartitionVerifier {
public:
  using AddPartitions = TransactionCoordinator::AddPartitions;
  using Refusals = TransactionCoordinator::Refusals;

  PartitionVerifier(const config::BrokerSettings& settings, BrokerDirectory& peers,
                    TransactionCoordinator& local);
  ~PartitionVerifier();

  /// As TransactionCoordinator::add_partitions. Only CONCURRENT_TRANSACTIONS is tried again, and
  /// briefly: the producer retries after NETWORK_EXCEPTION and the codes of an absent coordinator.
  void add_partitions(AddPartitions partitions_to_add, Callback<void(Refusals)> done);

private:
  struct PendingVerification;

  void ask(const std::shared_ptr<PendingVerification>& question);
  void on_answer(const std::shared_ptr<PendingVerification>& question, Refusals refusals);

  BrokerDirectory& peers_;
  TransactionCoordinator& local_;
  const int64_t retry_delay_ms_;
  const int64_t max_retry_ms_;
  const std::unique_ptr<InterBrokerSender<protocol::AddPartitionsToTxnRequest>> sender_;
};

} // namespace beck::coordinator
