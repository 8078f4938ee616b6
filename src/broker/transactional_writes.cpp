#include "broker/transactional_writes.h"

#include "base/clock.h"
#include "coordinator/transaction/partition_verifier.h"
#include "replica/partition.h"

namespace beck::broker {

using coordinator::TransactionCoordinator;

void TransactionalWrites::add(replica::Partition& partition, ProducerId producer,
                              ProducerEpoch epoch, int32_t base_sequence) {
  has_several_producers_ |= producer_ && *producer_ != std::pair(producer, epoch);
  if (has_several_producers_) {
    return;
  }
  producer_ = {producer, epoch};
  const auto verification = partition.start_verification(
      {producer, epoch, base_sequence, flow_ == TransactionProtocol::implicit_add},
      wall_clock_ms());
  if (!verification) {
    refusals_.emplace(partition.name(), verification.error());
  } else if (verification->is_set()) {
    guards_.emplace(partition.name(), *verification);
  }
}

bool TransactionalWrites::needs_coordinator(const config::BrokerSettings& settings) const {
  return !guards_.empty() && !has_several_producers_ &&
         (flow_ == TransactionProtocol::implicit_add ||
          settings.get(config::key::transaction_partition_verification_enable));
}

void TransactionalWrites::verify(coordinator::PartitionVerifier& verifier, Task done) {
  const bool adds = flow_ == TransactionProtocol::implicit_add;
  TransactionCoordinator::AddPartitions request{
      id_, {producer_->first, producer_->second}, {}, !adds, adds};
  for (const auto& [name, verification] : guards_) {
    request.partitions.insert(name);
  }
  verifier.add_partitions(std::move(request), [this, done = std::move(done)](
                                                  TransactionCoordinator::Refusals refusals) {
    refusals_.merge(refusals);
    done();
  });
}

Result<replica::VerificationGuard>
TransactionalWrites::guard_for(const replica::Partition& partition) const {
  if (has_several_producers_) {
    return Error{ErrorCode::invalid_producer_id_mapping,
                 "the request has the transactional batches of more than one producer"};
  }
  if (const auto refused = refusals_.find(partition.name()); refused != refusals_.end()) {
    return for_client(refused->second);
  }
  const auto found = guards_.find(partition.name());
  return found != guards_.end() ? found->second : replica::VerificationGuard();
}

Error TransactionalWrites::for_client(Error error) const {
  if (error.code == ErrorCode::producer_fenced) {
    error.code = ErrorCode::invalid_producer_epoch;
  } else if (error.code == ErrorCode::transaction_abortable &&
             flow_ == TransactionProtocol::explicit_add) {
    error.code = ErrorCode::invalid_txn_state;
  }
  return error;
}

} // namespace beck::broker
