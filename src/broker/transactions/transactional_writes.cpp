#include "broker/transactions/transactional_writes.h"

#include "base/clock.h"
#include "coordinator/transaction/partition_verifier.h"

namespace beck::broker {

using coordinator::TransactionCoordinator;

void TransactionalWrites::add(replica::Partition& partition, ProducerId producer,
                              ProducerEpoch epoch, int32_t base_sequence) {
  has_several_producers_ |= producer_ && *producer_ != std::pair(producer, epoch);
  if (has_several_producers_) {
    return;
  }
  producer_ = {producer, epoch};
  const auto ticket = partition.start_verification(
      {producer, epoch, base_sequence, flow_ == Flow::implicit_enrolment}, wall_clock_ms());
  if (!ticket) {
    refusals_.emplace(partition.name(), ticket.error());
  } else if (ticket->is_set()) {
    tickets_.emplace(partition.name(), *ticket);
  }
}

bool TransactionalWrites::needs_coordinator(const config::BrokerSettings& settings) const {
  return !tickets_.empty() && !has_several_producers_ &&
         (flow_ == Flow::implicit_enrolment ||
          settings.flag("transaction.partition.verification.enable"));
}

void TransactionalWrites::ask(Services& services, Task done) {
  const bool enrols = flow_ == Flow::implicit_enrolment;
  TransactionCoordinator::Verification enrolment{
      id_, {producer_->first, producer_->second}, {}, !enrols, enrols};
  for (const auto& [name, ticket] : tickets_) {
    enrolment.partitions.insert(name);
  }
  services.verifier.enrol(std::move(enrolment), [this, done = std::move(done)](
                                                    TransactionCoordinator::Refusals refusals) {
    refusals_.merge(refusals);
    done();
  });
}

Result<replica::VerificationGuard>
TransactionalWrites::ticket_for(const replica::Partition& partition) const {
  if (has_several_producers_) {
    return Error{ErrorCode::invalid_producer_id_mapping,
                 "the request has the transactional batches of more than one producer"};
  }
  if (const auto refused = refusals_.find(partition.name()); refused != refusals_.end()) {
    return for_client(refused->second);
  }
  const auto found = tickets_.find(partition.name());
  return found != tickets_.end() ? found->second : replica::VerificationGuard();
}

Error TransactionalWrites::for_client(Error error) const {
  if (error.code == ErrorCode::producer_fenced) {
    error.code = ErrorCode::invalid_producer_epoch;
  } else if (error.code == ErrorCode::transaction_abortable && flow_ == Flow::explicit_enrolment) {
    error.code = ErrorCode::invalid_txn_state;
  }
  return error;
}

} // namespace beck::broker
