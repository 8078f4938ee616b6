#pragma once

#include "protocol/field.h"

// Removes the access rules that match filters.

namespace beck::protocol {

struct DeleteAclsResponse;

struct DeleteAclsRequest {
  static constexpr Schema schema{"DeleteAclsRequest", 31, 1, 3, 2};
  using Response = DeleteAclsResponse;

  struct Filter {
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

  std::vector<Filter> filters;

  static void fields(auto& m, auto& v) { v(m.filters, Field("Filters")); }
};

struct DeleteAclsResponse {
  static constexpr Schema schema{"DeleteAclsResponse", 31, 1, 3, 2};

  struct Match {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message = std::string();
    int8_t resource_type = 0;
    std::string resource_name;
    int8_t pattern_type = 3;
    std::string principal;
    std::string host;
    int8_t operation = 0;
    int8_t permission_type = 0;

    static void fields(auto& m, auto& v) {
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
      v(m.resource_type, Field("ResourceType"));
      v(m.resource_name, Field("ResourceName"));
      v(m.pattern_type, Field("PatternType"));
      v(m.principal, Field("Principal"));
      v(m.host, Field("Host"));
      v(m.operation, Field("Operation"));
      v(m.permission_type, Field("PermissionType"));
    }
  };

  struct FilterResult {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message = std::string();
    std::vector<Match> matching_acls;

    static void fields(auto& m, auto& v) {
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
      v(m.matching_acls, Field("MatchingAcls"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<FilterResult> filter_results;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.filter_results, Field("FilterResults"));
  }
};

} // namespace beck::protocol
