#pragma once

#include "protocol/api/quorum_parts.h"

// Gives a controller a vote (KIP-853).

namespace beck::protocol {

struct AddRaftVoterResponse;

struct AddRaftVoterRequest {
  static constexpr Schema schema{"AddRaftVoterRequest", 80, 0, 1, 0};
  using Response = AddRaftVoterResponse;

  std::optional<std::string> cluster_id = std::string();
  int32_t timeout_ms = 0;
  NodeId voter_id{0};
  Uuid voter_directory_id;
  std::vector<VotersRecord::Endpoint> listeners;
  bool ack_when_committed = true;

  static void fields(auto& m, auto& v) {
    v(m.cluster_id, Field("ClusterId"));
    v(m.timeout_ms, Field("TimeoutMs"));
    v(m.voter_id, Field("VoterId"));
    v(m.voter_directory_id, Field("VoterDirectoryId"));
    v(m.listeners, Field("Listeners"));
    v(m.ack_when_committed, Field("AckWhenCommitted").since(1));
  }
};

struct AddRaftVoterResponse {
  static constexpr Schema schema{"AddRaftVoterResponse", 80, 0, 1, 0};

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
