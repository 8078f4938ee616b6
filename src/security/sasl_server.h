#pragma once

#include "config/properties.h"
#include "security/policies.h"

namespace beck::security {

constexpr std::string_view plain_mechanism = "PLAIN";

/// Fails, naming those that beck has, for any other.
Status check_mechanism(std::string_view setting, std::string_view name);

/// What a listener offers.
struct SaslOffer {
  std::vector<std::string> mechanisms;
  /// For PLAIN, by user.
  Properties passwords;
};

/// What a user's login with this mechanism is checked against: a password, or a SCRAM stored key.
/// Nothing if the mechanism is not offered, or does not know the user.
std::optional<ByteView> credential_of(const std::string& user, const std::string& mechanism,
                                      const SaslOffer& offer, const Policies& policies);

/// The server's side of one login.
class SaslServer {
public:
  /// `mechanism` is one of the offer's, which outlives this.
  SaslServer(const SaslOffer& offer, std::string mechanism)
      : offer_(offer), mechanism_(std::move(mechanism)) {}

  /// The answer to the client's next token. An error is SASL_AUTHENTICATION_FAILED, is fit for the
  /// client, and ends the login.
  Result<Bytes> respond(ByteView token, const Policies& policies);

  bool is_complete() const { return is_complete_; }
  const std::string& mechanism() const { return mechanism_; }
  /// Only a claim, until it is complete.
  const std::string& user() const { return user_; }
  /// Once it is complete: what credential_of() gave when the login was checked.
  ByteView credential() const;

private:
  Result<Bytes> check_password(ByteView token);
  Result<Bytes> challenge(ScramMechanism mechanism, ByteView token, const Policies& policies);
  Result<Bytes> check_proof(ScramMechanism mechanism, ByteView token);
  Error refusal() const;

  const SaslOffer& offer_;
  const std::string mechanism_;
  std::string user_;
  bool is_complete_ = false;
  /// Set by the challenge.
  ScramKeys keys_;
  std::string nonce_;
  std::string exchange_;
};

} // namespace beck::security
