#include "base/base64.h"
#include "security/jaas.h"
#include "security/principal_mapping.h"
#include "security/sasl_client.h"
#include "security/sasl_server.h"
#include "support/fixtures.h"

using namespace beck;
using namespace beck::security;
using test::must;

namespace {

Bytes decoded(std::string_view text) {
  return decode_base64(text).value_or("");
}

Policies with_user(const std::string& user, const std::string& password) {
  constexpr auto mechanism = ScramMechanism::sha_512;
  Policies policies;
  policies.credentials[user][mechanism] =
      ScramKeys::from(mechanism, "salt", 4096, salt_password(mechanism, password, "salt", 4096));
  return policies;
}

} // namespace

TEST_CASE("SCRAM gives the proof and the signature of the example in RFC 7677") {
  constexpr auto mechanism = ScramMechanism::sha_256;
  const std::string nonce = "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
  const std::string exchange = fmt::format(
      "n=user,r=rOprNGfwEbeRWgbNEkqO,r={0},s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096,c=biws,r={0}", nonce);
  const Bytes salt = decoded("W22ZaJ0SNY7soEsUEjb6gQ==");
  const Bytes salted = salt_password(mechanism, "pencil", salt, 4096);
  const ScramKeys keys = ScramKeys::from(mechanism, salt, 4096, salted);
  const Bytes proof = decoded("dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=");
  CHECK(client_proof(mechanism, salted, exchange) == proof);
  CHECK(is_proof(mechanism, keys, exchange, proof));
  CHECK_FALSE(is_proof(mechanism, keys, exchange, proof.substr(1)));
  CHECK(server_signature(mechanism, keys, exchange) ==
        decoded("6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4="));
}

TEST_CASE("a SCRAM proof is good for one login, and a client needs the server's in return") {
  const SaslOffer offer;
  const Policies policies = with_user("a=b,c", "secret");
  const SaslLogin login("SCRAM-SHA-512", "a=b,c", "secret");
  SaslClient client(login);
  SaslServer server(offer, login.mechanism);
  const Bytes first = client.first_token();
  const Bytes last = must(client.next_token(must(server.respond(first, policies)))).value_or("");
  CHECK_FALSE(server.is_complete());
  const Bytes signature = must(server.respond(last, policies));
  CHECK(server.is_complete());
  CHECK(server.user() == "a=b,c");
  CHECK_FALSE(client.next_token("v=AAAA"));
  CHECK_FALSE(client.next_token(""));
  CHECK(must(client.next_token(signature)) == std::nullopt);

  SaslServer replayed_to(offer, login.mechanism);
  must(replayed_to.respond(first, policies));
  CHECK_FALSE(replayed_to.respond(last, policies));
  CHECK_FALSE(replayed_to.is_complete());
}

TEST_CASE("a JAAS line may have quotes of both kinds, escapes and comments") {
  const JaasEntry entry = must(JaasEntry::parse("a.B /* one */ Required // two\n user=bare pass = "
                                                "\"x \\\"y\\\" \\\\ \\101;\" 'user_a b'='=' ;"));
  CHECK(entry.module == "a.B");
  CHECK(entry.options ==
        Properties{{"user", "bare"}, {"pass", "x \"y\" \\ A;"}, {"user_a b", "="}});
  for (const char* text : {"", "a.B;", "a.B required", "a.B required secret;", "a.B required a=;",
                           "a.B required a=\"secret;", "a.B required; c.D required;"}) {
    const auto refused = JaasEntry::parse(text);
    REQUIRE_MESSAGE(!refused, text);
    CHECK(refused.error().message.find("secret") == std::string::npos);
  }
}

TEST_CASE("the first mapping rule that matches all of a subject names its user") {
  const auto mapping = must(PrincipalMapping::parse(
      R"(RULE:^CN=(.*?),OU=Services.*$/$1/, RULE:CN=([^,]*),OU=(\w+)/$1@$2/L,RULE:O=a\/b/\$x/U)"));
  CHECK(mapping.user_for("CN=Billing,OU=Services,O=X") == "Billing");
  CHECK(mapping.user_for("CN=Ann,OU=Staff") == "ann@staff");
  CHECK(mapping.user_for("O=a/b") == "$X");
  CHECK(mapping.user_for("CN=Ann,OU=Staff,O=X") == std::nullopt);
  for (const char* text : {"RULE:a/b", "DEFAULTS", "RULE:a/b/X", ",", "RULE:(/b/"}) {
    CHECK_MESSAGE(!PrincipalMapping::parse(text), text);
  }
}
