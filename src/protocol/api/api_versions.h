#pragma once

#include "protocol/field.h"

// The APIs, versions and features that a node serves.

namespace beck::protocol {

struct ApiVersionsResponse;

struct ApiVersionsRequest {
  static constexpr Schema schema{"ApiVersionsRequest", 18, 0, 4, 3};
  using Response = ApiVersionsResponse;

  std::string client_software_name;
  std::string client_software_version;

  static void fields(auto& m, auto& v) {
    v(m.client_software_name, Field("ClientSoftwareName").since(3));
    v(m.client_software_version, Field("ClientSoftwareVersion").since(3));
  }
};

struct ApiVersionsResponse {
  static constexpr Schema schema{"ApiVersionsResponse", 18, 0, 4, 3};

  struct ApiVersion {
    int16_t api_key = 0;
    int16_t min_version = 0;
    int16_t max_version = 0;

    static void fields(auto& m, auto& v) {
      v(m.api_key, Field("ApiKey"));
      v(m.min_version, Field("MinVersion"));
      v(m.max_version, Field("MaxVersion"));
    }
  };

  struct SupportedFeatureKey {
    std::string name;
    int16_t min_version = 0;
    int16_t max_version = 0;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.min_version, Field("MinVersion"));
      v(m.max_version, Field("MaxVersion"));
    }
  };

  struct FinalizedFeatureKey {
    std::string name;
    int16_t max_version_level = 0;
    int16_t min_version_level = 0;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.max_version_level, Field("MaxVersionLevel"));
      v(m.min_version_level, Field("MinVersionLevel"));
    }
  };

  ErrorCode error_code = ErrorCode::none;
  std::vector<ApiVersion> api_keys;
  int32_t throttle_time_ms = 0;
  std::vector<SupportedFeatureKey> supported_features;
  int64_t finalized_features_epoch = -1;
  std::vector<FinalizedFeatureKey> finalized_features;
  bool zk_migration_ready = false;

  static void fields(auto& m, auto& v) {
    v(m.error_code, Field("ErrorCode"));
    v(m.api_keys, Field("ApiKeys"));
    v(m.throttle_time_ms, Field("ThrottleTimeMs").since(1));
    v(m.supported_features, Field("SupportedFeatures").since(3).tagged(0));
    v(m.finalized_features_epoch, Field("FinalizedFeaturesEpoch").since(3).tagged(1));
    v(m.finalized_features, Field("FinalizedFeatures").since(3).tagged(2));
    v(m.zk_migration_ready, Field("ZkMigrationReady").since(3).tagged(3));
  }
};

} // namespace beck::protocol
