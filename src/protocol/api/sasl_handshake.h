#pragma once

#include "protocol/field.h"

// Chooses a SASL mechanism. After version 0 its tokens come as bare frames.

namespace beck::protocol {

struct SaslHandshakeResponse;

struct SaslHandshakeRequest {
  static constexpr Schema schema{"SaslHandshakeRequest", 17, 0, 1};
  using Response = SaslHandshakeResponse;

  std::string mechanism;

  static void fields(auto& m, auto& v) { v(m.mechanism, Field("Mechanism")); }
};

struct SaslHandshakeResponse {
  static constexpr Schema schema{"SaslHandshakeResponse", 17, 0, 1};

  ErrorCode error_code = ErrorCode::none;
  std::vector<std::string> mechanisms;

  static void fields(auto& m, auto& v) {
    v(m.error_code, Field("ErrorCode"));
    v(m.mechanisms, Field("Mechanisms"));
  }
};

} // namespace beck::protocol
