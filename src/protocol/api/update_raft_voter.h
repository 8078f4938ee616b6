#pragma once

#include "protocol/api/quorum_parts.h"

// A voter tells the leader its directory and its listeners (KIP-853).

namespace beck::protocol {

struct UpdateRaftVoterResponse;

struct UpdateRaftVoterRequest {
  static constexpr Schema schema{"UpdateRaftVoterRequest", 82, 0, 0, 0};
  using Response = UpdateRaftVoterResponse;

  std::optional<std::string> cluster_id = std::string();
  LeaderEpoch current_leader_epoch{0};
  NodeId voter_id{0};
  Uuid voter_directory_id;
  std::vector<VotersRecord::Endpoint> listeners;
  VotersRecord::KRaftVersionFeature kraft_version_feature;

  static void fields(auto& m, auto& v) {
    v(m.cluster_id, Field("ClusterId"));
    v(m.current_leader_epoch, Field("CurrentLeaderEpoch"));
    v(m.voter_id, Field("VoterId"));
    v(m.voter_directory_id, Field("VoterDirectoryId"));
    v(m.listeners, Field("Listeners"));
    v(m.kraft_version_feature, Field("KRaftVersionFeature"));
  }
};

struct UpdateRaftVoterResponse {
  static constexpr Schema schema{"UpdateRaftVoterResponse", 82, 0, 0, 0};

  struct CurrentLeader {
    NodeId leader_id;
    LeaderEpoch leader_epoch;
    std::string host;
    int32_t port = 0;

    static void fields(auto& m, auto& v) {
      v(m.leader_id, Field("LeaderId"));
      v(m.leader_epoch, Field("LeaderEpoch"));
      v(m.host, Field("Host"));
      v(m.port, Field("Port"));
    }
    bool operator==(const CurrentLeader&) const = default;
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  CurrentLeader current_leader;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.current_leader, Field("CurrentLeader").tagged(0));
  }
};

} // namespace beck::protocol
