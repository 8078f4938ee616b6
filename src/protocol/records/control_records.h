#pragma once

#include "protocol/field.h"

// The values of the records in control batches.

namespace beck::protocol {

struct EndTxnMarker {
  static constexpr Schema schema{"EndTxnMarker", -1, 0, 0, never};

  int32_t coordinator_epoch = 0;

  static void fields(auto& m, auto& v) { v(m.coordinator_epoch, Field("CoordinatorEpoch")); }
};

struct LeaderChangeMessage {
  static constexpr Schema schema{"LeaderChangeMessage", -1, 0, 1, 0};

  struct Voter {
    NodeId voter_id{0};
    Uuid voter_directory_id;

    static void fields(auto& m, auto& v) {
      v(m.voter_id, Field("VoterId"));
      v(m.voter_directory_id, Field("VoterDirectoryId").since(1));
    }
  };

  int16_t version = 0;
  NodeId leader_id{0};
  std::vector<Voter> voters;
  std::vector<Voter> granting_voters;

  static void fields(auto& m, auto& v) {
    v(m.version, Field("Version"));
    v(m.leader_id, Field("LeaderId"));
    v(m.voters, Field("Voters"));
    v(m.granting_voters, Field("GrantingVoters"));
  }
};

struct KRaftVersionRecord {
  static constexpr Schema schema{"KRaftVersionRecord", -1, 0, 0, 0};

  int16_t version = 0;
  int16_t kraft_version = 0;

  static void fields(auto& m, auto& v) {
    v(m.version, Field("Version"));
    v(m.kraft_version, Field("KRaftVersion"));
  }
};

struct VotersRecord {
  static constexpr Schema schema{"VotersRecord", -1, 0, 0, 0};

  struct Endpoint {
    std::string name;
    std::string host;
    uint16_t port = 0;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.host, Field("Host"));
      v(m.port, Field("Port"));
    }
  };

  struct KRaftVersionFeature {
    int16_t min_supported_version = 0;
    int16_t max_supported_version = 0;

    static void fields(auto& m, auto& v) {
      v(m.min_supported_version, Field("MinSupportedVersion"));
      v(m.max_supported_version, Field("MaxSupportedVersion"));
    }
  };

  struct Voter {
    NodeId voter_id{0};
    Uuid voter_directory_id;
    std::vector<Endpoint> endpoints;
    KRaftVersionFeature kraft_version_feature;

    static void fields(auto& m, auto& v) {
      v(m.voter_id, Field("VoterId"));
      v(m.voter_directory_id, Field("VoterDirectoryId"));
      v(m.endpoints, Field("Endpoints"));
      v(m.kraft_version_feature, Field("KRaftVersionFeature"));
    }
  };

  int16_t version = 0;
  std::vector<Voter> voters;

  static void fields(auto& m, auto& v) {
    v(m.version, Field("Version"));
    v(m.voters, Field("Voters"));
  }
};

struct SnapshotHeaderRecord {
  static constexpr Schema schema{"SnapshotHeaderRecord", -1, 0, 0, 0};

  int16_t version = 0;
  int64_t last_contained_log_timestamp = 0;

  static void fields(auto& m, auto& v) {
    v(m.version, Field("Version"));
    v(m.last_contained_log_timestamp, Field("LastContainedLogTimestamp"));
  }
};

struct SnapshotFooterRecord {
  static constexpr Schema schema{"SnapshotFooterRecord", -1, 0, 0, 0};

  int16_t version = 0;

  static void fields(auto& m, auto& v) { v(m.version, Field("Version")); }
};

} // namespace beck::protocol
