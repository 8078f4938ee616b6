#pragma once

#include "protocol/field.h"

// Makes the controller forget a broker.

namespace beck::protocol {

struct UnregisterBrokerResponse;

struct UnregisterBrokerRequest {
  static constexpr Schema schema{"UnregisterBrokerRequest", 64, 0, 0, 0};
  using Response = UnregisterBrokerResponse;

  NodeId broker_id{0};

  static void fields(auto& m, auto& v) { v(m.broker_id, Field("BrokerId")); }
};

struct UnregisterBrokerResponse {
  static constexpr Schema schema{"UnregisterBrokerResponse", 64, 0, 0, 0};

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message = std::string();

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
  }
};

} // namespace beck::protocol
