#pragma once

#include "protocol/field.h"

// A client's request, which a broker passes on to the controller in that client's name (KIP-590).

namespace beck::protocol {

/// Who sent the request, after a two-byte version.
struct DefaultPrincipalData {
  static constexpr Schema schema{"DefaultPrincipalData", -1, 0, 0, 0};

  std::string type;
  std::string name;
  bool token_authenticated = false;

  static void fields(auto& m, auto& v) {
    v(m.type, Field("Type"));
    v(m.name, Field("Name"));
    v(m.token_authenticated, Field("TokenAuthenticated"));
  }
};

struct EnvelopeResponse;

struct EnvelopeRequest {
  static constexpr Schema schema{"EnvelopeRequest", 58, 0, 0, 0};
  using Response = EnvelopeResponse;

  Bytes request_data;
  std::optional<Bytes> request_principal = Bytes();
  Bytes client_host_address;

  static void fields(auto& m, auto& v) {
    v(m.request_data, Field("RequestData").binary());
    v(m.request_principal, Field("RequestPrincipal").binary());
    v(m.client_host_address, Field("ClientHostAddress").binary());
  }
};

struct EnvelopeResponse {
  static constexpr Schema schema{"EnvelopeResponse", 58, 0, 0, 0};

  std::optional<Bytes> response_data;
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& m, auto& v) {
    v(m.response_data, Field("ResponseData").binary());
    v(m.error_code, Field("ErrorCode"));
  }
};

} // namespace beck::protocol
