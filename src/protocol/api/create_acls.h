#pragma once

#include "protocol/field.h"

// Adds access rules.

namespace beck::protocol {

struct CreateAclsResponse;

struct CreateAclsRequest {
  static constexpr Schema schema{"CreateAclsRequest", 30, 1, 3, 2};
  using Response = CreateAclsResponse;

  struct Creation {
    int8_t resource_type = 0;
    std::string resource_name;
    int8_t pattern_type = 3;
    std::string principal;
    std::string host;
    int8_t operation = 0;
    int8_t permission_type = 0;

    static void fields(auto& m, auto& v) {
      v(m.resource_type, Field("ResourceType"));
      v(m.resource_name, Field("ResourceName"));
      v(m.pattern_type, Field("ResourcePatternType"));
      v(m.principal, Field("Principal"));
      v(m.host, Field("Host"));
      v(m.operation, Field("Operation"));
      v(m.permission_type, Field("PermissionType"));
    }
  };

  std::vector<Creation> creations;

  static void fields(auto& m, auto& v) { v(m.creations, Field("Creations")); }
};

struct CreateAclsResponse {
  static constexpr Schema schema{"CreateAclsResponse", 30, 1, 3, 2};

  struct Outcome {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message = std::string();

    static void fields(auto& m, auto& v) {
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Outcome> results;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.results, Field("Results"));
  }
};

} // namespace beck::protocol
