#pragma once

#include "protocol/field.h"

// The resources that can have settings.

namespace beck::protocol {

struct ListConfigResourcesResponse;

struct ListConfigResourcesRequest {
  static constexpr Schema schema{"ListConfigResourcesRequest", 74, 0, 1, 0};
  using Response = ListConfigResourcesResponse;

  std::vector<int8_t> resource_types;

  static void fields(auto& m, auto& v) { v(m.resource_types, Field("ResourceTypes").since(1)); }
};

struct ListConfigResourcesResponse {
  static constexpr Schema schema{"ListConfigResourcesResponse", 74, 0, 1, 0};

  struct ConfigResource {
    std::string resource_name;
    int8_t resource_type = 16;

    static void fields(auto& m, auto& v) {
      v(m.resource_name, Field("ResourceName"));
      v(m.resource_type, Field("ResourceType").since(1));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<ConfigResource> config_resources;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.config_resources, Field("ConfigResources"));
  }
};

} // namespace beck::protocol
