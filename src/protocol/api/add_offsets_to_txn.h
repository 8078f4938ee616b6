#pragma once

#include "protocol/field.h"

// Enrols a group's partition of __consumer_offsets in a transaction.

namespace beck::protocol {

struct AddOffsetsToTxnResponse;

struct AddOffsetsToTxnRequest {
  static constexpr Schema schema{"AddOffsetsToTxnRequest", 25, 0, 4, 3};
  using Response = AddOffsetsToTxnResponse;

  std::string transactional_id;
  ProducerId producer_id{0};
  ProducerEpoch producer_epoch{0};
  std::string group_id;

  static void fields(auto& m, auto& v) {
    v(m.transactional_id, Field("TransactionalId"));
    v(m.producer_id, Field("ProducerId"));
    v(m.producer_epoch, Field("ProducerEpoch"));
    v(m.group_id, Field("GroupId"));
  }
};

struct AddOffsetsToTxnResponse {
  static constexpr Schema schema{"AddOffsetsToTxnResponse", 25, 0, 4, 3};

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
  }
};

} // namespace beck::protocol
