#pragma once

#include "protocol/api/sasl_authenticate.h"
#include "protocol/api/sasl_handshake.h"

// What a SASL request is answered that no Login has taken: the listener has no SASL, or the login
// is over.

namespace beck::server {

inline protocol::SaslHandshakeResponse needless_login(const protocol::SaslHandshakeRequest&) {
  return {ErrorCode::illegal_sasl_state};
}

inline protocol::SaslAuthenticateResponse needless_login(const protocol::SaslAuthenticateRequest&) {
  return {ErrorCode::illegal_sasl_state, "no login is in progress"};
}

} // namespace beck::server
