#include "base/clock.h"
#include "client/broker_connection.h"
#include "protocol/api/sasl_authenticate.h"
#include "protocol/api/sasl_handshake.h"
#include "security/sasl_client.h"

#include <fmt/format.h>

// A BrokerConnection's SASL login, and its renewal.

namespace beck::client {

using namespace protocol;

namespace {

constexpr ErrorCode refused = ErrorCode::sasl_authentication_failed;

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
                [this, &login](const SaslHandshakeResponse& response) -> Status {
                  if (response.error_code == ErrorCode::unsupported_sasl_mechanism) {
                    return failure(refused, "it does not offer {}, but {}", login.mechanism,
                                   fmt::join(response.mechanisms, ", "));
                  }
                  if (response.error_code != ErrorCode::none) {
                    return failure(refused, "it takes no SASL login; check security.protocol");
                  }
                  send_token(login_->first_token());
                  return {};
                });
}

void BrokerConnection::send_token(Bytes token) {
  ask_for_login(
      SaslAuthenticateRequest{std::move(token)},
      [this](const SaslAuthenticateResponse& response) -> Status {
        if (response.error_code != ErrorCode::none) {
          return failure(refused, "it refuses the user '{}': {}", settings_.security.sasl->user,
                         response.error_message.value_or("no reason given"));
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

} // namespace beck::client
