#pragma once

#include "base/address.h"
#include "security/client_security.h"

namespace beck::rpc {

/// How far a connection had come when it failed.
enum class ConnectionStage : uint8_t {
  dialing,
  /// The peer has accepted it, and shown neither a certificate nor its versions.
  accepted,
  /// The peer has shown a certificate, but not its versions.
  tls,
  login,
  /// It has sent a request, and no connection to this address has ever had an answer.
  first_request,
  in_use,
};

struct ConnectionFailure {
  /// With the address, the cause and, for a tool that was turned away, the settings to change.
  Error error;
  /// The peer is there, and does not accept this client's TLS or login, or its lack of them.
  bool is_turned_away = false;
};

ConnectionFailure explain_failure(const Error& cause, ConnectionStage stage, const Address& address,
                                  const security::ClientSecurity& security);

/// The value of security.protocol for this choice.
std::string_view protocol_name(bool has_tls, bool has_sasl);

} // namespace beck::rpc
