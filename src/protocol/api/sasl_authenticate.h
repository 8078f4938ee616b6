#pragma once

#include "protocol/field.h"

// One token of a SASL exchange, and its answer.

namespace beck::protocol {

struct SaslAuthenticateResponse;

struct SaslAuthenticateRequest {
  static constexpr Schema schema{"SaslAuthenticateRequest", 36, 0, 2, 2};
  using Response = SaslAuthenticateResponse;

  Bytes auth_bytes;

  static void fields(auto& m, auto& v) { v(m.auth_bytes, Field("AuthBytes").binary()); }
};

struct SaslAuthenticateResponse {
  static constexpr Schema schema{"SaslAuthenticateResponse", 36, 0, 2, 2};

  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message = std::string();
  Bytes auth_bytes;
  int64_t session_lifetime_ms = 0;

  static void fields(auto& m, auto& v) {
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
    v(m.auth_bytes, Field("AuthBytes").binary());
    v(m.session_lifetime_ms, Field("SessionLifetimeMs").since(1));
  }
};

} // namespace beck::protocol
