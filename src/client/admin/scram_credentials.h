#pragma once

#include "client/admin/admin.h"

namespace beck::client {

/// The numbers are those on the wire.
enum class ScramMechanism : int8_t { sha_256 = 1, sha_512 = 2 };

/// "SCRAM-SHA-256", "SCRAM-SHA-512" or "UNKNOWN".
std::string_view name_of(ScramMechanism mechanism);
std::optional<ScramMechanism> scram_mechanism_named(std::string_view name);

struct ScramCredential {
  ScramMechanism mechanism = ScramMechanism::sha_256;
  int32_t iterations = 0;
  /// A broker never gives it back.
  std::string password;

  /// From "password=SECRET" or "iterations=N,password=SECRET". Errors do not repeat the text.
  static Result<ScramCredential> parse(ScramMechanism mechanism, std::string_view text);
};

using CredentialsByUser = std::map<std::string, std::vector<ScramCredential>>;

/// Of one user or of all. A user without any is left out.
Result<CredentialsByUser> describe_scram_credentials(Admin& admin,
                                                     const std::optional<std::string>& user);

/// Passwords are salted here, and only the result is sent. Returns once the brokers show the
/// change.
Status alter_scram_credentials(Admin& admin, const std::string& user,
                               const std::vector<ScramCredential>& set,
                               const std::vector<ScramMechanism>& remove);

} // namespace beck::client
