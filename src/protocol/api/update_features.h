#pragma once

#include "protocol/field.h"

// Changes the cluster's finalised feature levels (KIP-584).

namespace beck::protocol {

struct UpdateFeaturesResponse;

struct UpdateFeaturesRequest {
  static constexpr Schema schema{"UpdateFeaturesRequest", 57, 0, 2, 0};
  using Response = UpdateFeaturesResponse;

  struct FeatureUpdateKey {
    std::string feature;
    int16_t max_version_level = 0;
    bool allow_downgrade = false;
    int8_t upgrade_type = 1;

    static void fields(auto& m, auto& v) {
      v(m.feature, Field("Feature"));
      v(m.max_version_level, Field("MaxVersionLevel"));
      v(m.allow_downgrade, Field("AllowDowngrade").until(0));
      v(m.upgrade_type, Field("UpgradeType").since(1));
    }
  };

  int32_t timeout_ms = 60000;
  std::vector<FeatureUpdateKey> feature_updates;
  bool validate_only = false;

  static void fields(auto& m, auto& v) {
    v(m.timeout_ms, Field("timeoutMs"));
    v(m.feature_updates, Field("FeatureUpdates"));
    v(m.validate_only, Field("ValidateOnly").since(1));
  }
};

struct UpdateFeaturesResponse {
  static constexpr Schema schema{"UpdateFeaturesResponse", 57, 0, 2, 0};

  struct UpdatableFeatureResult {
    std::string feature;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message = std::string();

    static void fields(auto& m, auto& v) {
      v(m.feature, Field("Feature"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message = std::string();
  std::vector<UpdatableFeatureResult> results;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
    v(m.results, Field("Results").until(1));
  }
};

} // namespace beck::protocol
