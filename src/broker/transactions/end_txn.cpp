#include "protocol/api/end_txn.h"

#include "broker/transactions/fencing_code.h"
#include "broker/transactions/services.h"
#include "coordinator/transaction/transaction_coordinator.h"

namespace beck::broker {

using namespace protocol;

namespace {

constexpr Version end_txn_knows_fencing_since = 2;
constexpr Version bumps_epoch_since = 5;

} // namespace

template <> void handle(TransactionCall<EndTxnRequest> call) {
  const EndTxnRequest request = call.request;
  const Version version = call.version();
  const TransactionServices& services = call.services;
  services.transactions.end(
      request.transactional_id, {request.producer_id, request.producer_epoch}, request.committed,
      version >= bumps_epoch_since,
      [call = std::move(call),
       version](const Result<coordinator::ProducerIdentity>& outcome) mutable {
        const auto next = outcome ? *outcome : coordinator::ProducerIdentity();
        call.reply({0, with_fencing_known(version >= end_txn_knows_fencing_since, outcome.code()),
                    next.id, next.epoch});
      });
}

} // namespace beck::broker
