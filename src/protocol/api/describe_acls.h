#pragma once

#include "protocol/field.h"

// The access rules that match a filter.

namespace beck::protocol {

struct DescribeAclsResponse;

struct DescribeAclsRequest {
  static constexpr Schema schema{"DescribeAclsRequest", 29, 1, 3, 2};
  using Response = DescribeAclsResponse;

  int8_t resource_type_filter = 0;
  std::optional<std::string> resource_name_filter = std::string();
  int8_t pattern_type_filter = 3;
  std::optional<std::string> principal_filter = std::string();
  std::optional<std::string> host_filter = std::string();
  int8_t operation = 0;
  int8_t permission_type = 0;

  static void fields(auto& m, auto& v) {
    v(m.resource_type_filter, Field("ResourceTypeFilter"));
    v(m.resource_name_filter, Field("ResourceNameFilter"));
    v(m.pattern_type_filter, Field("PatternTypeFilter"));
    v(m.principal_filter, Field("PrincipalFilter"));
    v(m.host_filter, Field("HostFilter"));
    v(m.operation, Field("Operation"));
    v(m.permission_type, Field("PermissionType"));
  }
};

struct DescribeAclsResponse {
  static constexpr Schema schema{"DescribeAclsResponse", 29, 1, 3, 2};

  struct Entry {
    std::string principal;
    std::string host;
    int8_t operation = 0;
    int8_t permission_type = 0;

    static void fields(auto& m, auto& v) {
      v(m.principal, Field("Principal"));
      v(m.host, Field("Host"));
      v(m.operation, Field("Operation"));
      v(m.permission_type, Field("PermissionType"));
    }
  };

  struct Resource {
    int8_t resource_type = 0;
    std::string resource_name;
    int8_t pattern_type = 3;
    std::vector<Entry> acls;

    static void fields(auto& m, auto& v) {
      v(m.resource_type, Field("ResourceType"));
      v(m.resource_name, Field("ResourceName"));
      v(m.pattern_type, Field("PatternType"));
      v(m.acls, Field("Acls"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message = std::string();
  std::vector<Resource> resources;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
    v(m.resources, Field("Resources"));
  }
};

} // namespace beck::protocol
