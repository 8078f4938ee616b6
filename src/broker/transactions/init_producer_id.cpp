#include "protocol/api/init_producer_id.h"

#include "broker/transactions/fencing_code.h"
#include "broker/transactions/producer_ids.h"
#include "broker/transactions/services.h"
#include "coordinator/transaction/transaction_coordinator.h"

namespace beck::broker {

using namespace protocol;

namespace {

using coordinator::ProducerIdentity;

constexpr Version init_producer_id_knows_fencing_since = 4;

void answer(TransactionCall<InitProducerIdRequest>& call, const Result<ProducerIdentity>& outcome) {
  const ProducerIdentity producer = outcome ? *outcome : ProducerIdentity();
  call.reply(
      {0,
       with_fencing_known(call.version() >= init_producer_id_knows_fencing_since, outcome.code()),
       producer.id, producer.epoch});
}

/// Waits for the controller, once, only if it needs a new producer id and there is none.
void initialize(TransactionCall<InitProducerIdRequest> call, bool may_wait = true) {
  const InitProducerIdRequest request = call.request;
  const TransactionServices& services = call.services;
  auto finish = [call = std::move(call),
                 may_wait](const Result<ProducerIdentity>& outcome) mutable {
    if (!may_wait || outcome.code() != ErrorCode::coordinator_load_in_progress) {
      answer(call, outcome);
      return;
    }
    ProducerIds& ids = call.services.producer_ids;
    ids.when_available([call = std::move(call)]() mutable { initialize(std::move(call), false); });
  };
  if (!request.transactional_id) {
    // An idempotent producer always gets a new id, even if it offers its old one.
    const Result<ProducerId> id = services.producer_ids.take();
    finish(id ? Result<ProducerIdentity>(ProducerIdentity{*id, ProducerEpoch(0)}) : id.error());
    return;
  }
  const ProducerIdentity claimed{request.producer_id, request.producer_epoch};
  services.transactions.initialize(
      *request.transactional_id, request.transaction_timeout_ms,
      claimed != ProducerIdentity() ? std::optional(claimed) : std::nullopt, std::move(finish));
}

} // namespace

template <> void handle(TransactionCall<InitProducerIdRequest> call) {
  if ((call.request.producer_id == ProducerId()) !=
      (call.request.producer_epoch == ProducerEpoch())) {
    answer(call, Error{ErrorCode::invalid_request});
    return;
  }
  initialize(std::move(call));
}

} // namespace beck::broker
