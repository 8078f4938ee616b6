#pragma once

#include "protocol/field.h"

// A broker takes a block of producer ids from the controller.

namespace beck::protocol {

struct AllocateProducerIdsResponse;

struct AllocateProducerIdsRequest {
  static constexpr Schema schema{"AllocateProducerIdsRequest", 67, 0, 0, 0};
  using Response = AllocateProducerIdsResponse;

  NodeId broker_id{0};
  BrokerEpoch broker_epoch;

  static void fields(auto& m, auto& v) {
    v(m.broker_id, Field("BrokerId"));
    v(m.broker_epoch, Field("BrokerEpoch"));
  }
};

struct AllocateProducerIdsResponse {
  static constexpr Schema schema{"AllocateProducerIdsResponse", 67, 0, 0, 0};

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  ProducerId producer_id_start{0};
  int32_t producer_id_len = 0;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.producer_id_start, Field("ProducerIdStart"));
    v(m.producer_id_len, Field("ProducerIdLen"));
  }
};

} // namespace beck::protocol
