#pragma once

#include "protocol/field.h"

// Deletes empty groups and their offsets.

namespace beck::protocol {

struct DeleteGroupsResponse;

struct DeleteGroupsRequest {
  static constexpr Schema schema{"DeleteGroupsRequest", 42, 0, 2, 2};
  using Response = DeleteGroupsResponse;

  std::vector<std::string> groups_names;

  static void fields(auto& m, auto& v) { v(m.groups_names, Field("GroupsNames")); }
};

struct DeleteGroupsResponse {
  static constexpr Schema schema{"DeleteGroupsResponse", 42, 0, 2, 2};

  struct DeletableGroupResult {
    std::string group_id;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& m, auto& v) {
      v(m.group_id, Field("GroupId"));
      v(m.error_code, Field("ErrorCode"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<DeletableGroupResult> results;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.results, Field("Results"));
  }
};

} // namespace beck::protocol
