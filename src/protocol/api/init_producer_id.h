#pragma once

#include "protocol/field.h"

// Gives an idempotent or transactional producer its id and epoch.

namespace beck::protocol {

struct InitProducerIdResponse;

struct InitProducerIdRequest {
  static constexpr Schema schema{"InitProducerIdRequest", 22, 0, 5, 2};
  using Response = InitProducerIdResponse;

  std::optional<std::string> transactional_id = std::string();
  int32_t transaction_timeout_ms = 0;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;

  static void fields(auto& m, auto& v) {
    v(m.transactional_id, Field("TransactionalId"));
    v(m.transaction_timeout_ms, Field("TransactionTimeoutMs"));
    v(m.producer_id, Field("ProducerId").since(3));
    v(m.producer_epoch, Field("ProducerEpoch").since(3));
  }
};

struct InitProducerIdResponse {
  static constexpr Schema schema{"InitProducerIdResponse", 22, 0, 5, 2};

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  ProducerId producer_id;
  ProducerEpoch producer_epoch{0};

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.producer_id, Field("ProducerId"));
    v(m.producer_epoch, Field("ProducerEpoch"));
  }
};

} // namespace beck::protocol
