#pragma once

#include "protocol/field.h"

// Takes a controller's vote away (KIP-853).

namespace beck::protocol {

struct RemoveRaftVoterResponse;

struct RemoveRaftVoterRequest {
  static constexpr Schema schema{"RemoveRaftVoterRequest", 81, 0, 0, 0};
  using Response = RemoveRaftVoterResponse;

  std::optional<std::string> cluster_id = std::string();
  NodeId voter_id{0};
  Uuid voter_directory_id;

  static void fields(auto& m, auto& v) {
    v(m.cluster_id, Field("ClusterId"));
    v(m.voter_id, Field("VoterId"));
    v(m.voter_directory_id, Field("VoterDirectoryId"));
  }
};

struct RemoveRaftVoterResponse {
  static constexpr Schema schema{"RemoveRaftVoterResponse", 81, 0, 0, 0};

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message = std::string();

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
  }
};

} // namespace beck::protocol
