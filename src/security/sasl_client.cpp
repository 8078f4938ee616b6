#include "security/sasl_client.h"

#include "base/base64.h"
#include "base/text.h"

namespace beck::security {
namespace {

/// Far more than a broker asks for, and still done within a second.
constexpr int32_t max_accepted_iterations = 1'000'000;

} // namespace

Bytes SaslLogin::salted_password(ScramMechanism scram, const Bytes& salt,
                                 int32_t iterations) const {
  const std::lock_guard lock(mutex_);
  if (const std::pair wanted(salt, iterations); std::exchange(salting_, wanted) != wanted) {
    salted_ = salt_password(scram, password_, salt, iterations);
  }
  return salted_;
}

Bytes SaslClient::first_token() {
  if (!scram_mechanism_named(login_.mechanism)) {
    return '\0' + login_.user + '\0' + login_.password_;
  }
  exchange_ = "n=";
  for (const char letter : login_.user) {
    exchange_ += letter == ',' || letter == '=' ? fmt::format("={:02X}", static_cast<int>(letter))
                                                : std::string(1, letter);
  }
  nonce_ = new_nonce();
  exchange_ += ",r=" + nonce_;
  return "n,," + exchange_;
}

Result<std::optional<Bytes>> SaslClient::next_token(ByteView answer) {
  const auto scram = scram_mechanism_named(login_.mechanism);
  if (scram && expected_signature_.empty()) {
    return prove(*scram, answer);
  }
  if (scram && decode_base64(scram_attribute(answer, "v").value_or("")) != expected_signature_) {
    return failure(ErrorCode::sasl_authentication_failed,
                   "it cannot show that it knows the password, so it may not be the real broker");
  }
  return std::nullopt;
}

Result<std::optional<Bytes>> SaslClient::prove(ScramMechanism mechanism, ByteView challenge) {
  const std::string_view nonce = scram_attribute(challenge, "r").value_or("");
  const auto salt = decode_base64(scram_attribute(challenge, "s").value_or("?"));
  const int32_t iterations =
      parse_number<int32_t>(scram_attribute(challenge, "i").value_or("")).value_or(0);
  if (!nonce.starts_with(nonce_) || !salt || iterations < min_scram_iterations ||
      iterations > max_accepted_iterations) {
    return failure(ErrorCode::sasl_authentication_failed, "its SCRAM challenge is not a sound one");
  }
  // "biws" is the start of the first token, "n,,".
  std::string token = fmt::format("c=biws,r={}", nonce);
  exchange_ += fmt::format(",{},{}", challenge, token);
  const Bytes salted = login_.salted_password(mechanism, *salt, iterations);
  expected_signature_ =
      server_signature(mechanism, ScramKeys::from(mechanism, *salt, iterations, salted), exchange_);
  token += ",p=";
  append_base64(token, client_proof(mechanism, salted, exchange_));
  return std::optional(token);
}

} // namespace beck::security
