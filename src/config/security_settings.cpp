#include "config/broker_keys.h"

#include <algorithm>

namespace beck::config {
namespace {

using enum Type;

constexpr Setting security_table[] = {
    row(key::allow_everyone_if_no_acl_found, boolean, "false",
        "Whether a resource that no ACL names is open to all.")
        .hidden(),
    row(key::authorizer_class_name, string, "",
        "Set to org.apache.kafka.metadata.authorizer.StandardAuthorizer to have ACLs enforced.")
        .one_of(",org.apache.kafka.metadata.authorizer.StandardAuthorizer"),
    row(key::connection_failed_authentication_delay_ms, int32, "100",
        "How long a client waits to hear that its login has failed.")
        .at_least(0),
    row(key::connections_max_idle_ms, int64, "600000",
        "A connection that asks nothing for so long is closed. -1 is never."),
    row(key::connections_max_reauth_ms, int64, "0",
        "How long a SASL login lasts before it must be repeated. 0 is for ever."),
    row(key::controller_quota_window_num, int32, "11",
        "As quota.window.num, for controller_mutation_rate.")
        .at_least(1),
    row(key::controller_quota_window_size_seconds, int32, "1",
        "As quota.window.size.seconds, for controller_mutation_rate.")
        .at_least(1),
    row(key::max_connection_creation_rate, int32, "2147483647",
        "New connections a second, beyond which they are closed.")
        .at_least(0)
        .dynamic(),
    row(key::max_connections, int32, "2147483647",
        "Connections beyond so many are closed, except on the listeners for other nodes.")
        .at_least(0)
        .dynamic(),
    row(key::max_connections_per_ip, int32, "2147483647",
        "The same for each address, on every listener.")
        .at_least(0)
        .dynamic(),
    row(key::max_connections_per_ip_overrides, string, "",
        "Exceptions to max.connections.per.ip, as ADDRESS:COUNT with commas between.")
        .dynamic(),
    row(key::metrics_principal, string, "User:ANONYMOUS",
        "The metrics port shows only the names that ACLs let this principal describe.")
        .hidden(),
    row(key::queued_max_request_bytes, int64, "-1",
        "The memory for all requests that are being received. -1 is 160 MiB."),
    row(key::quota_window_num, int32, "11",
        "A client may use in one burst what its quota gives in one window fewer than this.")
        .at_least(1),
    row(key::quota_window_size_seconds, int32, "1", "The length of such a window.").at_least(1),
    row(key::sasl_enabled_mechanisms, list, "GSSAPI",
        "Those that SASL listeners offer, of PLAIN, SCRAM-SHA-256 and SCRAM-SHA-512.")
        .dynamic(),
    row(key::sasl_jaas_config, password, nullptr,
        "With the prefix listener.name.LISTENER.MECHANISM., the users of PLAIN, and this "
        "node's own login.")
        .dynamic(),
    row(key::sasl_mechanism_controller_protocol, string, "GSSAPI",
        "The mechanism with which this node logs in to controllers."),
    row(key::sasl_mechanism_inter_broker_protocol, string, "GSSAPI",
        "The mechanism with which this broker logs in to others."),
    row(key::sasl_server_max_receive_size, int32, "524288", "The largest request before a login."),
    row(key::security_inter_broker_protocol, string, "PLAINTEXT",
        "Names the listener for other brokers, unless inter.broker.listener.name does.")
        .one_of("PLAINTEXT,SSL,SASL_PLAINTEXT,SASL_SSL"),
    row(key::socket_connection_setup_timeout_ms, int64, "10000",
        "How long a connection may take over its TLS handshake and its login."),
    Setting{"ssl.cipher.suites", list, "",
            "The cipher suites to allow, by their standard names. None means those of OpenSSL."}
        .dynamic(),
    row(key::ssl_client_auth, string, "none",
        "Whether clients show a certificate. SASL_SSL takes it only with its listener's prefix.")
        .one_of("required,requested,none")
        .dynamic(),
    Setting{"ssl.enabled.protocols", list, "TLSv1.2,TLSv1.3",
            "The versions of TLS to allow, of those two."}
        .dynamic(),
    Setting{"ssl.endpoint.identification.algorithm", string, "https",
            "Empty to accept another node whose certificate does not name its host."}
        .dynamic(),
    Setting{"ssl.key.password", password, nullptr, "That of an encrypted private key."}.dynamic(),
    Setting{"ssl.keystore.certificate.chain", password, nullptr,
            "This node's certificates, as PEM text."}
        .dynamic(),
    Setting{"ssl.keystore.key", password, nullptr, "This node's private key, as PEM text."}
        .dynamic(),
    Setting{"ssl.keystore.location", string, nullptr,
            "A PEM or PKCS#12 file with this node's key and certificates. It is read again when it "
            "changes."}
        .dynamic(),
    Setting{"ssl.keystore.password", password, nullptr, "That of a PKCS#12 key store."}.dynamic(),
    Setting{"ssl.keystore.type", string, "JKS", "Any is accepted, as the contents tell the format."}
        .dynamic(),
    row(key::ssl_principal_mapping_rules, string, "DEFAULT",
        "How a certificate's subject becomes a user's name."),
    Setting{"ssl.truststore.certificates", password, nullptr,
            "The certificates to trust, as PEM text."}
        .dynamic(),
    Setting{"ssl.truststore.location", string, nullptr,
            "A PEM or PKCS#12 file of those. Without any, the system's are trusted."}
        .dynamic(),
    Setting{"ssl.truststore.password", password, nullptr, "That of a PKCS#12 trust store."}
        .dynamic(),
    Setting{"ssl.truststore.type", string, "JKS",
            "Any is accepted, as the contents tell the format."}
        .dynamic(),
    row(key::super_users, string, nullptr,
        "Principals that may do anything, with semicolons between.")
        .hidden(),
};
static_assert(std::ranges::is_sorted(security_table, {}, &Setting::name));

} // namespace

std::span<const Setting> security_settings() {
  return security_table;
}

} // namespace beck::config
