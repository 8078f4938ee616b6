#pragma once

#include "config/node_config.h"
#include "security/principal_mapping.h"
#include "security/sasl_server.h"

namespace beck::net {
class TlsContext;
}

namespace beck::security {

/// What a listener asks of a connection. It is immutable, and a connection keeps the one that it
/// began with, except to log in again.
struct ListenerPolicy {
  /// Null without TLS.
  std::shared_ptr<net::TlsContext> tls;
  PrincipalMapping mapping;
  /// It has no mechanism without SASL.
  SaslOffer sasl;

  int64_t max_request_bytes = 0;
  int64_t max_login_bytes = 0;
  int64_t setup_timeout_ms = 0;
  int64_t refusal_delay_ms = 0;
  /// For these two, 0 or less is no limit.
  int64_t max_idle_ms = 0;
  /// By mechanism.
  std::map<std::string, int64_t> max_login_age_ms;

  bool has_sasl() const { return !sasl.mechanisms.empty(); }

  /// Reads the listener's files. Errors name it and the setting.
  static Result<std::shared_ptr<const ListenerPolicy>> from(const config::BrokerSettings& settings,
                                                            const config::Listener& listener);
};

/// Whether a setting, with or without a listener's prefix, is one of TLS or SASL.
bool shapes_listeners(std::string_view setting);
/// Those of such settings that hold for one listener, without its prefix.
Properties settings_shaping(const config::BrokerSettings& settings, const std::string& listener);

} // namespace beck::security
