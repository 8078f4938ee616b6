#pragma once

#include "protocol/field.h"

// The groups that one broker coordinates.

namespace beck::protocol {

struct ListGroupsResponse;

struct ListGroupsRequest {
  static constexpr Schema schema{"ListGroupsRequest", 16, 0, 5, 3};
  using Response = ListGroupsResponse;

  std::vector<std::string> states_filter;
  std::vector<std::string> types_filter;

  static void fields(auto& m, auto& v) {
    v(m.states_filter, Field("StatesFilter").since(4));
    v(m.types_filter, Field("TypesFilter").since(5));
  }
};

struct ListGroupsResponse {
  static constexpr Schema schema{"ListGroupsResponse", 16, 0, 5, 3};

  struct ListedGroup {
    std::string group_id;
    std::string protocol_type;
    std::string group_state;
    std::string group_type;

    static void fields(auto& m, auto& v) {
      v(m.group_id, Field("GroupId"));
      v(m.protocol_type, Field("ProtocolType"));
      v(m.group_state, Field("GroupState").since(4));
      v(m.group_type, Field("GroupType").since(5));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<ListedGroup> groups;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs").since(1));
    v(m.error_code, Field("ErrorCode"));
    v(m.groups, Field("Groups"));
  }
};

} // namespace beck::protocol
