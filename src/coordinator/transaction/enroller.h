#pragma once

#include "coordinator/transaction/transaction_coordinator.h"

namespace beck::protocol {
struct AddPartitionsToTxnRequest;
}

namespace beck::coordinator {

template <class Request> class Outbox;

/// Asks a transaction's coordinator, on whichever broker, about the partitions that its producer is
/// writing to here (KIP-890). Any thread may call it, and callbacks run on the coordinators' loop.
class Enroller {
public:
  using Enrolment = TransactionCoordinator::Enrolment;
  using Refusals = TransactionCoordinator::Refusals;

  Enroller(const config::BrokerSettings& settings, Peers& peers, TransactionCoordinator& local);
  ~Enroller();

  /// As TransactionCoordinator::enrol. Only CONCURRENT_TRANSACTIONS is tried again, and briefly:
  /// the producer retries after NETWORK_EXCEPTION and the codes of an absent coordinator.
  void enrol(Enrolment enrolment, Callback<void(Refusals)> done);

private:
  struct Question;

  void ask(const std::shared_ptr<Question>& question);
  void on_answer(const std::shared_ptr<Question>& question, Refusals refusals);

  Peers& peers_;
  TransactionCoordinator& local_;
  const int64_t retry_delay_ms_;
  const int64_t patience_ms_;
  const std::unique_ptr<Outbox<protocol::AddPartitionsToTxnRequest>> outbox_;
};

} // namespace beck::coordinator
