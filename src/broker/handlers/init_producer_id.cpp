#include "protocol/api/init_producer_id.h"

#include "broker/handler.h"
#include "broker/producer_ids.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<InitProducerIdRequest> call) {
  const InitProducerIdRequest& request = call.request;
  ErrorCode refusal = ErrorCode::none;
  if ((request.producer_id == ProducerId()) != (request.producer_epoch == ProducerEpoch()) ||
      request.transactional_id == "") {
    refusal = ErrorCode::invalid_request;
  } else if (request.transactional_id) {
    refusal = ErrorCode::not_coordinator;
  }
  if (refusal != ErrorCode::none) {
    call.reply({.error_code = refusal, .producer_epoch = ProducerEpoch()});
    return;
  }
  // An idempotent producer always gets a new id, even if it offers its old one.
  ProducerIds& ids = call.services.producer_ids;
  ids.take([call = std::move(call)](const Result<ProducerId>& id) mutable {
    call.reply({.error_code = id.code(),
                .producer_id = id ? *id : ProducerId(),
                .producer_epoch = id ? ProducerEpoch(0) : ProducerEpoch()});
  });
}

} // namespace beck::broker
