#include "security/client_security.h"

#include "base/text.h"
#include "config/node_config.h"
#include "net/tls_context.h"
#include "security/jaas.h"
#include "security/sasl_client.h"
#include "security/sasl_server.h"

namespace beck::security {
namespace {

std::optional<std::string> text_in(const Properties& properties, std::string_view name) {
  const auto found = properties.find(name);
  return found != properties.end() ? std::optional<std::string>(trim(found->second)) : std::nullopt;
}

/// `jaas_setting` is what errors call sasl.jaas.config.
Result<std::shared_ptr<const SaslLogin>> login_in(const Properties& properties,
                                                  const std::string& mechanism,
                                                  std::string_view jaas_setting) {
  auto user = text_in(properties, "sasl.username");
  auto password = text_in(properties, "sasl.password");
  if (const auto jaas = text_in(properties, "sasl.jaas.config")) {
    const Result<JaasEntry> entry = JaasEntry::parse(*jaas);
    if (!entry) {
      return entry.error().within(jaas_setting);
    }
    if (text_in(entry->options, "tokenauth") == "true") {
      return failure("{}: beck has no delegation tokens", jaas_setting);
    }
    const Properties& options = entry->options;
    user = !user && options.contains("username") ? options.at("username") : user;
    password = !password && options.contains("password") ? options.at("password") : password;
  }
  if (!user || !password) {
    return failure("{} needs a username and a password in {}", mechanism, jaas_setting);
  }
  return std::make_shared<const SaslLogin>(mechanism, *user, *password);
}

} // namespace

Result<ClientSecurity> ClientSecurity::from(const Properties& properties) {
  const std::string name = text_in(properties, "security.protocol").value_or("PLAINTEXT");
  const auto protocol = config::protocol_named(name);
  if (!protocol) {
    return failure("security.protocol={}: it must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL",
                   name);
  }
  ClientSecurity security;
  if (config::has_sasl(*protocol)) {
    const auto mechanism = text_in(properties, "sasl.mechanism");
    BECK_TRY(check_mechanism("sasl.mechanism", mechanism.value_or("its default, GSSAPI")));
    BECK_ASSIGN(security.sasl,
                login_in(properties, mechanism.value_or(""),
                         properties.contains("sasl.jaas.config")
                             ? "sasl.jaas.config"
                             : "sasl.jaas.config, or in sasl.username and sasl.password"));
  }
  if (config::has_tls(*protocol)) {
    BECK_ASSIGN(security.tls, net::TlsContext::load(net::TlsSettings::from(properties)));
  }
  return security;
}

Result<ClientSecurity> ClientSecurity::of_node(const config::BrokerSettings& settings,
                                               const std::string& listener,
                                               config::TextKey mechanism_setting) {
  BECK_ASSIGN(const config::Protocol protocol, config::protocol_of(settings, listener));
  const config::BrokerSettings own = settings.of_listener(listener);
  ClientSecurity security{.is_nodes = true};
  if (config::has_sasl(protocol)) {
    const std::string mechanism = settings.get(mechanism_setting);
    const std::string prefix = to_lower(mechanism) + '.';
    BECK_TRY(check_mechanism(mechanism_setting.name, mechanism));
    BECK_ASSIGN(security.sasl,
                login_in(own.within(prefix).fixed, mechanism,
                         config::listener_prefix(listener) + prefix + "sasl.jaas.config"));
  }
  if (config::has_tls(protocol)) {
    BECK_ASSIGN(security.tls, net::TlsContext::load(net::TlsSettings::from(own.fixed)));
  }
  return security;
}

} // namespace beck::security
