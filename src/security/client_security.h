#pragma once

#include "config/properties.h"
#include "config/setting.h"

#include <memory>

namespace beck::config {
struct BrokerSettings;
}
namespace beck::net {
class TlsContext;
}

namespace beck::security {

class SaslLogin;

/// How a client secures its connections. Copies share their files, and any thread may use one.
struct ClientSecurity {
  /// Each is null if the protocol lacks it.
  std::shared_ptr<net::TlsContext> tls;
  std::shared_ptr<const SaslLogin> sasl;
  /// A node logs a refusal and tries again, where a tool gives up.
  bool is_nodes = false;

  /// From Java's settings or librdkafka's. No error repeats a secret.
  static Result<ClientSecurity> from(const Properties& properties);
  /// For a node's connections to a listener of this name. `mechanism_setting` names its mechanism.
  static Result<ClientSecurity> of_node(const config::BrokerSettings& settings,
                                        const std::string& listener,
                                        config::TextKey mechanism_setting);
};

} // namespace beck::security
