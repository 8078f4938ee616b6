#pragma once

#include "protocol/field.h"

// The SCRAM mechanisms for which users have credentials.

namespace beck::protocol {

struct DescribeUserScramCredentialsResponse;

struct DescribeUserScramCredentialsRequest {
  static constexpr Schema schema{"DescribeUserScramCredentialsRequest", 50, 0, 0, 0};
  using Response = DescribeUserScramCredentialsResponse;

  struct UserName {
    std::string name;

    static void fields(auto& m, auto& v) { v(m.name, Field("Name")); }
  };

  std::optional<std::vector<UserName>> users = std::vector<UserName>();

  static void fields(auto& m, auto& v) { v(m.users, Field("Users")); }
};

struct DescribeUserScramCredentialsResponse {
  static constexpr Schema schema{"DescribeUserScramCredentialsResponse", 50, 0, 0, 0};

  struct CredentialInfo {
    int8_t mechanism = 0;
    int32_t iterations = 0;

    static void fields(auto& m, auto& v) {
      v(m.mechanism, Field("Mechanism"));
      v(m.iterations, Field("Iterations"));
    }
  };

  struct DescribeUserScramCredentialsResult {
    std::string user;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message = std::string();
    std::vector<CredentialInfo> credential_infos;

    static void fields(auto& m, auto& v) {
      v(m.user, Field("User"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
      v(m.credential_infos, Field("CredentialInfos"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message = std::string();
  std::vector<DescribeUserScramCredentialsResult> results;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
    v(m.results, Field("Results"));
  }
};

} // namespace beck::protocol
