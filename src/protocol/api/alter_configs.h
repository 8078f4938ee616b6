#pragma once

#include "protocol/field.h"

// Replaces all of a resource's dynamic settings.

namespace beck::protocol {

struct AlterConfigsResponse;

struct AlterConfigsRequest {
  static constexpr Schema schema{"AlterConfigsRequest", 33, 0, 2, 2};
  using Response = AlterConfigsResponse;

  struct AlterableConfig {
    std::string name;
    std::optional<std::string> value = std::string();

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.value, Field("Value"));
    }
  };

  struct Resource {
    int8_t resource_type = 0;
    std::string resource_name;
    std::vector<AlterableConfig> configs;

    static void fields(auto& m, auto& v) {
      v(m.resource_type, Field("ResourceType"));
      v(m.resource_name, Field("ResourceName"));
      v(m.configs, Field("Configs"));
    }
  };

  std::vector<Resource> resources;
  bool validate_only = false;

  static void fields(auto& m, auto& v) {
    v(m.resources, Field("Resources"));
    v(m.validate_only, Field("ValidateOnly"));
  }
};

struct AlterConfigsResponse {
  static constexpr Schema schema{"AlterConfigsResponse", 33, 0, 2, 2};

  struct ResourceResponse {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message = std::string();
    int8_t resource_type = 0;
    std::string resource_name;

    static void fields(auto& m, auto& v) {
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
      v(m.resource_type, Field("ResourceType"));
      v(m.resource_name, Field("ResourceName"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<ResourceResponse> responses;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.responses, Field("Responses"));
  }
};

} // namespace beck::protocol
