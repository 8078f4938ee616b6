#include "security/sasl_server.h"

#include "base/base64.h"
#include "base/text.h"

#include <algorithm>

namespace beck::security {
namespace {

constexpr ErrorCode failed = ErrorCode::sasl_authentication_failed;

/// Nothing if an equals sign starts no escape.
std::optional<std::string> unescaped(std::string_view name) {
  std::string text;
  while (!name.empty()) {
    const bool is_escape = name[0] == '=';
    if (is_escape && !name.starts_with("=2C") && !name.starts_with("=3D")) {
      return std::nullopt;
    }
    text += name.starts_with("=2C") ? ',' : name[0];
    name.remove_prefix(is_escape ? 3 : 1);
  }
  return text;
}

Error for_another() {
  return failure(failed, "Authentication failed: a user may log in only as itself");
}

} // namespace

Status check_mechanism(std::string_view setting, std::string_view name) {
  if (name != plain_mechanism && !scram_mechanism_named(name)) {
    return failure(ErrorCode::unsupported_sasl_mechanism,
                   "{} asks for {}, and beck has only PLAIN, SCRAM-SHA-256 and SCRAM-SHA-512",
                   setting, name);
  }
  return {};
}

std::optional<ByteView> credential_of(const std::string& user, const std::string& mechanism,
                                      const SaslOffer& offer, const Policies& policies) {
  if (std::ranges::count(offer.mechanisms, mechanism) == 0) {
    return std::nullopt;
  }
  if (const auto scram = scram_mechanism_named(mechanism)) {
    const auto known = policies.credentials.find(user);
    if (known == policies.credentials.end() || !known->second.contains(*scram)) {
      return std::nullopt;
    }
    return known->second.at(*scram).stored_key;
  }
  const auto known = offer.passwords.find(user);
  return known != offer.passwords.end() ? std::optional<ByteView>(known->second) : std::nullopt;
}

ByteView SaslServer::credential() const {
  return mechanism_ == plain_mechanism ? offer_.passwords.at(user_) : keys_.stored_key;
}

Result<Bytes> SaslServer::respond(ByteView token, const Policies& policies) {
  const auto scram = scram_mechanism_named(mechanism_);
  if (!scram) {
    return check_password(token);
  }
  return nonce_.empty() ? challenge(*scram, token, policies) : check_proof(*scram, token);
}

/// It does not tell whether the user exists.
Error SaslServer::refusal() const {
  return failure(failed, "Authentication failed: {} does not know that user with that password",
                 mechanism_);
}

Result<Bytes> SaslServer::check_password(ByteView token) {
  const auto parts = split(token, '\0');
  if (parts.size() != 3 || parts[1].empty() || parts[2].empty()) {
    return failure(failed, "Authentication failed: PLAIN needs a user and a password");
  }
  user_ = parts[1];
  const auto known = offer_.passwords.find(user_);
  const bool exists = known != offer_.passwords.end();
  if (!are_same_secret(exists ? known->second : "", parts[2]) || !exists) {
    return refusal();
  }
  is_complete_ = parts[0].empty() || parts[0] == parts[1];
  return is_complete_ ? Result<Bytes>(Bytes()) : for_another();
}

Result<Bytes> SaslServer::challenge(ScramMechanism mechanism, ByteView token,
                                    const Policies& policies) {
  const auto parts = split(token, ',');
  const bool is_well_formed = parts.size() >= 4 && parts[0] == "n" && parts[2].starts_with("n=") &&
                              parts[3].starts_with("r=") && parts[3].size() > 2;
  const auto user = is_well_formed ? unescaped(parts[2].substr(2)) : std::nullopt;
  if (!user) {
    return failure(failed, "Authentication failed: that is not the first message of SCRAM");
  }
  user_ = *user;
  if (!parts[1].empty() && parts[1] != fmt::format("a={}", parts[2].substr(2))) {
    return for_another();
  }
  if (scram_attribute(token, "tokenauth") == "true") {
    return failure(failed, "Authentication failed: beck has no delegation tokens");
  }
  const auto known = policies.credentials.find(user_);
  if (known == policies.credentials.end() || !known->second.contains(mechanism)) {
    return refusal();
  }
  keys_ = known->second.at(mechanism);
  nonce_ = fmt::format("{}{}", parts[3].substr(2), new_nonce());
  std::string answer = fmt::format("r={},s=", nonce_);
  append_base64(answer, keys_.salt);
  answer += fmt::format(",i={}", keys_.iterations);
  exchange_ = fmt::format("{},{}", token.substr(parts[2].data() - token.data()), answer);
  return answer;
}

Result<Bytes> SaslServer::check_proof(ScramMechanism mechanism, ByteView token) {
  constexpr std::string_view proof_start = ",p=";
  const size_t proof_at = token.rfind(proof_start);
  // Before 2.6.1, librdkafka puts its own nonce in front once more.
  if (proof_at == token.npos || !scram_attribute(token, "r").value_or("").ends_with(nonce_)) {
    return failure(failed,
                   "Authentication failed: that is not the last message of this SCRAM login");
  }
  exchange_ += fmt::format(",{}", token.substr(0, proof_at));
  const auto proof = decode_base64(token.substr(proof_at + proof_start.size()));
  if (!proof || !is_proof(mechanism, keys_, exchange_, *proof)) {
    return refusal();
  }
  is_complete_ = true;
  std::string answer = "v=";
  append_base64(answer, server_signature(mechanism, keys_, exchange_));
  return answer;
}

} // namespace beck::security
