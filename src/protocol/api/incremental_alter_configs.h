#pragma once

#include "protocol/field.h"

// Changes some of a resource's dynamic settings.

namespace beck::protocol {

struct IncrementalAlterConfigsResponse;

struct IncrementalAlterConfigsRequest {
  static constexpr Schema schema{"IncrementalAlterConfigsRequest", 44, 0, 1, 1};
  using Response = IncrementalAlterConfigsResponse;

  struct AlterableConfig {
    std::string name;
    int8_t config_operation = 0;
    std::optional<std::string> value = std::string();

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.config_operation, Field("ConfigOperation"));
      v(m.value, Field("Value"));
    }
  };

  struct AlterConfigsResource {
    int8_t resource_type = 0;
    std::string resource_name;
    std::vector<AlterableConfig> configs;

    static void fields(auto& m, auto& v) {
      v(m.resource_type, Field("ResourceType"));
      v(m.resource_name, Field("ResourceName"));
      v(m.configs, Field("Configs"));
    }
  };

  std::vector<AlterConfigsResource> resources;
  bool validate_only = false;

  static void fields(auto& m, auto& v) {
    v(m.resources, Field("Resources"));
    v(m.validate_only, Field("ValidateOnly"));
  }
};

struct IncrementalAlterConfigsResponse {
  static constexpr Schema schema{"IncrementalAlterConfigsResponse", 44, 0, 1, 1};

  struct AlterConfigsResourceResponse {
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
  std::vector<AlterConfigsResourceResponse> responses;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.responses, Field("Responses"));
  }
};

} // namespace beck::protocol
