#include "rpc/connection_failure.h"

#include <fmt/format.h>

namespace beck::rpc {
namespace {

using enum ConnectionStage;

/// A listener has no way to say that it wants another protocol: it hangs up. So does a proxy with
/// no broker behind it, or a broker at its limit of connections, and so these say "if".
std::optional<std::string> explain_to_tool(const Error& cause, ConnectionStage stage,
                                           const std::string& address,
                                           const security::ClientSecurity& security) {
  const bool has_tls = security.tls != nullptr;
  const bool has_sasl = security.sasl != nullptr;
  if (cause.code == ErrorCode::request_timed_out) {
    return std::nullopt;
  }
  if (stage == accepted && !has_tls) {
    const bool is_garbled = cause.code == ErrorCode::message_too_large;
    return fmt::format("{} accepts connections, but not Kafka's protocol in plaintext ({}); if it "
                       "expects TLS, set security.protocol={}",
                       address, is_garbled ? "it answers in another protocol" : cause.message,
                       has_sasl ? "SASL_SSL" : "SSL or SASL_SSL");
  }
  // That cause has its own remedy.
  if (cause.message.starts_with("its certificate is refused")) {
    return fmt::format("cannot trust {}: {}", address, cause.message);
  }
  if (stage == accepted) {
    return fmt::format("{} accepts connections, but not TLS ({}); if it expects plaintext, set "
                       "security.protocol={}",
                       address, cause.message, protocol_name(false, has_sasl));
  }
  if (stage == tls) {
    return fmt::format("{} ended the TLS connection at its start ({}); if it asks for a client "
                       "certificate, set ssl.keystore.location to one that it trusts",
                       address, cause.message);
  }
  if (stage == first_request && !has_sasl) {
    return fmt::format("{} hung up at the first request ({}); if it expects a login, set "
                       "security.protocol={}, sasl.mechanism, sasl.username and sasl.password",
                       address, cause.message, protocol_name(has_tls, true));
  }
  return std::nullopt;
}

} // namespace

ConnectionFailure explain_failure(const Error& cause, ConnectionStage stage, const Address& address,
                                  const security::ClientSecurity& security) {
  const bool is_refusal = cause.code == ErrorCode::sasl_authentication_failed;
  const bool keeps_code =
      cause.code == ErrorCode::request_timed_out || (is_refusal && !security.is_nodes);
  const ErrorCode code = keeps_code ? cause.code : ErrorCode::network_exception;
  if (stage == login && is_refusal) {
    return {failure(code, "cannot log in to {}: {}", address.to_string(), cause.message), true};
  }
  if (!security.is_nodes) {
    if (auto message = explain_to_tool(cause, stage, address.to_string(), security)) {
      return {Error{code, *std::move(message)}, true};
    }
  }
  return {failure(code, "{} {} ({})",
                  stage >= first_request ? "lost the connection to" : "cannot reach",
                  address.to_string(), cause.message),
          is_refusal};
}

std::string_view protocol_name(bool has_tls, bool has_sasl) {
  if (has_sasl) {
    return has_tls ? "SASL_SSL" : "SASL_PLAINTEXT";
  }
  return has_tls ? "SSL" : "PLAINTEXT";
}

} // namespace beck::rpc
