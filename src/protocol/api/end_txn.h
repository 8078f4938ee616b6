#pragma once

#include "protocol/field.h"

// Commits or aborts a transaction. From version 5 on that also gives a new epoch (KIP-890).

namespace beck::protocol {

struct EndTxnResponse;

struct EndTxnRequest {
  static constexpr Schema schema{"EndTxnRequest", 26, 0, 5, 3};
  using Response = EndTxnResponse;

  std::string transactional_id;
  ProducerId producer_id{0};
  ProducerEpoch producer_epoch{0};
  bool committed = false;

  static void fields(auto& m, auto& v) {
    v(m.transactional_id, Field("TransactionalId"));
    v(m.producer_id, Field("ProducerId"));
    v(m.producer_epoch, Field("ProducerEpoch"));
    v(m.committed, Field("Committed"));
  }
};

struct EndTxnResponse {
  static constexpr Schema schema{"EndTxnResponse", 26, 0, 5, 3};

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.producer_id, Field("ProducerId").since(5));
    v(m.producer_epoch, Field("ProducerEpoch").since(5));
  }
};

} // namespace beck::protocol
