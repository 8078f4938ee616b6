#include "config/setting.h"

#include <algorithm>

namespace beck::config {
namespace {

using enum Type;

constexpr Setting security_table[] = {
    Setting{"allow.everyone.if.no.acl.found", boolean, "false",
            "Whether every principal may access a resource that has no ACLs."}
        .hidden(),
    Setting{"authorizer.class.name", string, "",
            "Set to org.apache.kafka.metadata.authorizer.StandardAuthorizer to have ACLs enforced."}
        .one_of(",org.apache.kafka.metadata.authorizer.StandardAuthorizer"),
    Setting{"connection.failed.authentication.delay.ms", int32, "100",
            "How long the broker waits before it tells a client that authentication failed."}
        .at_least(0),
    Setting{
        "connections.max.idle.ms", int64, "600000",
        "A connection that sends no request for this many milliseconds is closed. -1 means never."},
    Setting{"connections.max.reauth.ms", int64, "0",
            "How long a SASL session lasts before the client must authenticate again. 0 means for "
            "ever."},
    Setting{"controller.quota.window.num", int32, "11",
            "The number of quota windows for the controller_mutation_rate quota. A burst may use "
            "the quota of all the windows but one."}
        .at_least(1),
    Setting{"controller.quota.window.size.seconds", int32, "1",
            "The length in seconds of each quota window for the controller_mutation_rate quota."}
        .at_least(1),
    Setting{"max.connection.creation.rate", int32, "2147483647",
            "The most new connections that the broker accepts per second. Further connections are "
            "closed."}
        .at_least(0)
        .dynamic(),
    Setting{"max.connections", int32, "2147483647",
            "The most connections that the broker keeps open. Further connections are closed, "
            "except on the listeners for other nodes."}
        .at_least(0)
        .dynamic(),
    Setting{
        "max.connections.per.ip", int32, "2147483647",
        "The most connections that the broker keeps open from one IP address, on every listener."}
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
            "The number of quota windows, each of quota.window.size.seconds. A client's burst may "
            "use the quota of all the windows but one."}
        .at_least(1),
    Setting{"quota.window.size.seconds", int32, "1",
            "The length in seconds of each of the quota.window.num windows of a client quota."}
        .at_least(1),
    Setting{"sasl.enabled.mechanisms", list, "GSSAPI",
            "The SASL mechanisms that SASL listeners offer: any of PLAIN, SCRAM-SHA-256 and "
            "SCRAM-SHA-512."}
        .dynamic(),
    Setting{"sasl.jaas.config", password, nullptr,
            "The JAAS configuration, which holds the users of SASL/PLAIN and this node's own "
            "login. Set it with the prefix listener.name.LISTENER.MECHANISM."}
        .dynamic(),
    Setting{"sasl.mechanism.controller.protocol", string, "GSSAPI",
            "The SASL mechanism with which this node authenticates to controllers."},
    Setting{"sasl.mechanism.inter.broker.protocol", string, "GSSAPI",
            "The SASL mechanism with which this broker authenticates to other brokers."},
    Setting{"sasl.server.max.receive.size", int32, "524288",
            "The largest request, in bytes, that is accepted before SASL authentication has "
            "succeeded."},
    Setting{"security.inter.broker.protocol", string, "PLAINTEXT",
            "The name of the listener on which brokers reach each other, if "
            "inter.broker.listener.name is not set."}
        .one_of("PLAINTEXT,SSL,SASL_PLAINTEXT,SASL_SSL"),
    Setting{"socket.connection.setup.timeout.ms", int64, "10000",
            "How long a connection may take over its TLS handshake and its login."},
    Setting{"ssl.cipher.suites", list, "",
            "The TLS cipher suites to allow, by their standard names. An empty list means "
            "OpenSSL's defaults."}
        .dynamic(),
    Setting{"ssl.client.auth", string, "none",
            "Whether clients must present a TLS certificate (mutual TLS). A SASL_SSL listener "
            "honours this setting only with the prefix listener.name.LISTENER."}
        .one_of("required,requested,none")
        .dynamic(),
    Setting{"ssl.enabled.protocols", list, "TLSv1.2,TLSv1.3",
            "The TLS versions to allow: TLSv1.2, TLSv1.3 or both."}
        .dynamic(),
    Setting{"ssl.endpoint.identification.algorithm", string, "https",
            "Set to empty to turn off host name verification of other nodes' TLS certificates."}
        .dynamic(),
    Setting{"ssl.key.password", password, nullptr,
            "The password of this node's private key, if the key is encrypted."}
        .dynamic(),
    Setting{"ssl.keystore.certificate.chain", password, nullptr,
            "This node's certificates, as PEM text."}
        .dynamic(),
    Setting{"ssl.keystore.key", password, nullptr, "This node's private key, as PEM text."}
        .dynamic(),
    Setting{"ssl.keystore.location", string, nullptr,
            "A PEM or PKCS#12 file with this node's key and certificates. It is read again when it "
            "changes."}
        .dynamic(),
    Setting{"ssl.keystore.password", password, nullptr,
            "The password of the PKCS#12 key store in ssl.keystore.location."}
        .dynamic(),
    Setting{"ssl.keystore.type", string, "JKS",
            "The key store's format. Any value is accepted, because beck detects PEM or PKCS#12 "
            "from the file's contents."}
        .dynamic(),
    Setting{"ssl.principal.mapping.rules", string, "DEFAULT",
            "How a certificate's subject becomes a user's name."},
    Setting{"ssl.truststore.certificates", password, nullptr,
            "The CA certificates to trust, as PEM text."}
        .dynamic(),
    Setting{"ssl.truststore.location", string, nullptr,
            "The CA certificates to trust, as a PEM or PKCS#12 file. If no CA certificates are "
            "configured, the system's are trusted."}
        .dynamic(),
    Setting{"ssl.truststore.password", password, nullptr,
            "The password of the PKCS#12 trust store in ssl.truststore.location."}
        .dynamic(),
    Setting{"ssl.truststore.type", string, "JKS",
            "The trust store's format. Any value is accepted, because beck detects PEM or PKCS#12 "
            "from the file's contents."}
        .dynamic(),
    Setting{"super.users", string, nullptr,
            "The principals that may do anything, whatever the ACLs say, separated by semicolons."}
        .hidden(),
};
static_assert(std::ranges::is_sorted(security_table, {}, &Setting::name));

} // namespace

std::span<const Setting> security_settings() {
  return security_table;
}

} // namespace beck::config
