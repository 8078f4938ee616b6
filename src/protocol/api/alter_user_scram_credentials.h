#pragma once

#include "protocol/field.h"

// Sets or removes SCRAM credentials.

namespace beck::protocol {

struct AlterUserScramCredentialsResponse;

struct AlterUserScramCredentialsRequest {
  static constexpr Schema schema{"AlterUserScramCredentialsRequest", 51, 0, 0, 0};
  using Response = AlterUserScramCredentialsResponse;

  struct ScramCredentialDeletion {
    std::string name;
    int8_t mechanism = 0;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.mechanism, Field("Mechanism"));
    }
  };

  struct ScramCredentialUpsertion {
    std::string name;
    int8_t mechanism = 0;
    int32_t iterations = 0;
    Bytes salt;
    Bytes salted_password;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.mechanism, Field("Mechanism"));
      v(m.iterations, Field("Iterations"));
      v(m.salt, Field("Salt").binary());
      v(m.salted_password, Field("SaltedPassword").binary());
    }
  };

  std::vector<ScramCredentialDeletion> deletions;
  std::vector<ScramCredentialUpsertion> upsertions;

  static void fields(auto& m, auto& v) {
    v(m.deletions, Field("Deletions"));
    v(m.upsertions, Field("Upsertions"));
  }
};

struct AlterUserScramCredentialsResponse {
  static constexpr Schema schema{"AlterUserScramCredentialsResponse", 51, 0, 0, 0};

  struct AlterUserScramCredentialsResult {
    std::string user;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message = std::string();

    static void fields(auto& m, auto& v) {
      v(m.user, Field("User"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<AlterUserScramCredentialsResult> results;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.results, Field("Results"));
  }
};

} // namespace beck::protocol
