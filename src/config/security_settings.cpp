#include "config/setting.h"

#include <algorithm>

namespace beck::config {
namespace {

using enum Type;

constexpr Setting security_table[] = {
    Setting{"allow.everyone.if.no.acl.found", boolean, "false",
            "Whether a resource that no ACL names is open to all."}
        .hidden(),
    Setting{"authorizer.class.name", string, "",
            "Set to org.apache.kafka.metadata.authorizer.StandardAuthorizer to have ACLs enforced."}
        .one_of(",org.apache.kafka.metadata.authorizer.StandardAuthorizer"),
    Setting{"connection.failed.authentication.delay.ms", int32, "100",
            "How long a client waits to hear that its login has failed."}
        .at_least(0),
    Setting{"connections.max.idle.ms", int64, "600000",
            "A connection that asks nothing for so long is closed. -1 is never."},
    Setting{"connections.max.reauth.ms", int64, "0",
            "How long a SASL login lasts before it must be repeated. 0 is for ever."},
    Setting{"controller.quota.window.num", int32, "11",
            "As quota.window.num, for controller_mutation_rate."}
        .at_least(1),
    Setting{"controller.quota.window.size.seconds", int32, "1",
            "As quota.window.size.seconds, for controller_mutation_rate."}
        .at_least(1),
    Setting{"max.connection.creation.rate", int32, "2147483647",
            "New connections a second, beyond which they are closed."}
        .at_least(0)
        .dynamic(),
    Setting{"max.connections", int32, "2147483647",
            "Connections beyond so many are closed, except on the listeners for other nodes."}
        .at_least(0)
        .dynamic(),
    Setting{"max.connections.per.ip", int32, "2147483647",
            "The same for each address, on every listener."}
        .at_least(0)
        .dynamic(),
    Setting{"max.connections.per.ip.overrides", string, "",
            "Exceptions to max.connections.per.ip, as ADDRESS:COUNT with commas between."}
        .dynamic(),
    Setting{"metrics.principal", string, "User:ANONYMOUS",
            "The metrics port shows only the names that ACLs let this principal describe."}
        .hidden(),
    Setting{"queued.max.request.bytes", int64, "-1",
            "The memory for all requests that are being received. -1 is 160 MiB."},
    Setting{"quota.window.num", int32, "11",
            "A client may use in one burst what its quota gives in one window fewer than this."}
        .at_least(1),
    Setting{"quota.window.size.seconds", int32, "1", "The length of such a window."}.at_least(1),
    Setting{"sasl.enabled.mechanisms", list, "GSSAPI",
            "Those that SASL listeners offer, of PLAIN, SCRAM-SHA-256 and SCRAM-SHA-512."}
        .dynamic(),
    Setting{"sasl.jaas.config", password, nullptr,
            "With the prefix listener.name.LISTENER.MECHANISM., the users of PLAIN, and this "
            "node's own login."}
        .dynamic(),
    Setting{"sasl.mechanism.controller.protocol", string, "GSSAPI",
            "The mechanism with which this node logs in to controllers."},
    Setting{"sasl.mechanism.inter.broker.protocol", string, "GSSAPI",
            "The mechanism with which this broker logs in to others."},
    Setting{"sasl.server.max.receive.size", int32, "524288", "The largest request before a login."},
    Setting{"security.inter.broker.protocol", string, "PLAINTEXT",
            "Names the listener for other brokers, unless inter.broker.listener.name does."}
        .one_of("PLAINTEXT,SSL,SASL_PLAINTEXT,SASL_SSL"),
    Setting{"socket.connection.setup.timeout.ms", int64, "10000",
            "How long a connection may take over its TLS handshake and its login."},
    Setting{"ssl.cipher.suites", list, "",
            "The cipher suites to allow, by their standard names. None means those of OpenSSL."}
        .dynamic(),
    Setting{
        "ssl.client.auth", string, "none",
        "Whether clients show a certificate. SASL_SSL takes it only with its listener's prefix."}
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
    Setting{"ssl.principal.mapping.rules", string, "DEFAULT",
            "How a certificate's subject becomes a user's name."},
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
    Setting{"super.users", string, nullptr,
            "Principals that may do anything, with semicolons between."}
        .hidden(),
};
static_assert(std::ranges::is_sorted(security_table, {}, &Setting::name));

} // namespace

std::span<const Setting> security_settings() {
  return security_table;
}

} // namespace beck::config
