#pragma once

#include "client/admin/admin.h"
#include "security/scram.h"

namespace beck::client {

using security::scram_mechanism_named;
using security::ScramMechanism;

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
