#include "base/clock.h"
#include "protocol/api/sasl_authenticate.h"
#include "protocol/api/sasl_handshake.h"
#include "rpc/broker_connection.h"
#include "rpc/connection_failure.h"
#include "security/sasl_client.h"

#include <fmt/format.h>

// A BrokerConnection's SASL login, and its renewal.

namespace beck::rpc {

using namespace protocol;

namespace {

constexpr ErrorCode refused = ErrorCode::sasl_authentication_failed;

/// A node takes its login from other settings than a tool, so only a tool is told the remedy.
Error refusal(const ConnectionSettings& settings, std::string_view cause, std::string_view remedy) {
  return settings.security.is_nodes ? failure(refused, "{}", cause)
                                    : failure(refused, "{}; {}", cause, remedy);
}

Status check_handshake(const SaslHandshakeResponse& response, const ConnectionSettings& settings) {
  if (response.error_code == ErrorCode::unsupported_sasl_mechanism) {
    return refusal(settings,
                   fmt::format("it does not offer {}, but {}", settings.security.sasl->mechanism,
                               fmt::join(response.mechanisms, ", ")),
                   "set sasl.mechanism to one that it offers");
  }
  if (response.error_code != ErrorCode::none) {
    return refusal(settings, "it takes no SASL login",
                   fmt::format("set security.protocol={}",
                               protocol_name(settings.security.tls != nullptr, false)));
  }
  return {};
}

} // namespace

/// It goes ahead of every call that waits. `handle` takes the response and returns a Status.
template <class Request, class Handle>
void BrokerConnection::ask_for_login(Request request, Handle handle) {
  auto done = [this, handle](const Result<Answer>& answer) {
    if (!answer) {
      return; // The connection has failed already.
    }
    const auto response = decode_response<typename Request::Response>(
        answer->frame, answer->version, answer->correlation_id);
    if (const Status handled = response ? handle(*response) : response.error(); !handled) {
      fail(handled.error());
    }
  };
  // Version 0 of the handshake is followed by bare tokens, which no broker since 1.0 needs.
  const SendOptions options{.oldest = std::same_as<Request, SaslHandshakeRequest> ? Version{1}
                                                                                  : Version{0}};
  Call call{&Request::schema, options, encoder_for(std::move(request)), std::move(done)};
  if (const Status encoded = encode(call); !encoded) {
    fail({refused, encoded.error().message});
    return;
  }
  write(std::move(call));
}

void BrokerConnection::log_in() {
  const security::SaslLogin& login = *settings_.security.sasl;
  login_ = std::make_shared<security::SaslClient>(login);
  ask_for_login(SaslHandshakeRequest{login.mechanism},
                [this](const SaslHandshakeResponse& response) -> Status {
                  BECK_TRY(check_handshake(response, settings_));
                  send_token(login_->first_token());
                  return {};
                });
}

void BrokerConnection::send_token(Bytes token) {
  ask_for_login(
      SaslAuthenticateRequest{std::move(token)},
      [this](const SaslAuthenticateResponse& response) -> Status {
        if (response.error_code != ErrorCode::none) {
          return refusal(settings_,
                         fmt::format("it refuses the user '{}' ({})", settings_.security.sasl->user,
                                     response.error_message.value_or("no reason given")),
                         "check the username and password in sasl.username and sasl.password, or "
                         "in sasl.jaas.config");
        }
        BECK_ASSIGN(auto next, login_->next_token(response.auth_bytes));
        if (next) {
          send_token(*std::move(next));
          return {};
        }
        // Early enough for a request that is sent just before to be read in time.
        const int64_t lifetime_ms = response.session_lifetime_ms;
        next_login_ms_ = lifetime_ms > 0 ? steady_clock_ms() + lifetime_ms / 2 : INT64_MAX;
        become_ready();
        return {};
      });
}

} // namespace beck::rpc
