#pragma once

#include "protocol/field.h"

// The records of __cluster_metadata for settings, features and metadata transactions (KIP-868).

namespace beck::protocol {

struct ConfigRecord {
  static constexpr Schema schema{"ConfigRecord", 4, 0, 0, 0};

  int8_t resource_type = 0;
  std::string resource_name;
  std::string name;
  std::optional<std::string> value = std::string();

  static void fields(auto& m, auto& v) {
    v(m.resource_type, Field("ResourceType"));
    v(m.resource_name, Field("ResourceName"));
    v(m.name, Field("Name"));
    v(m.value, Field("Value"));
  }
};

struct FeatureLevelRecord {
  static constexpr Schema schema{"FeatureLevelRecord", 12, 0, 0, 0};

  std::string name;
  int16_t feature_level = 0;

  static void fields(auto& m, auto& v) {
    v(m.name, Field("Name"));
    v(m.feature_level, Field("FeatureLevel"));
  }
};

struct BeginTransactionRecord {
  static constexpr Schema schema{"BeginTransactionRecord", 23, 0, 0, 0};

  std::optional<std::string> name;

  static void fields(auto& m, auto& v) { v(m.name, Field("Name").tagged(0)); }
};

struct EndTransactionRecord {
  static constexpr Schema schema{"EndTransactionRecord", 24, 0, 0, 0};

  static void fields(auto&, auto&) {}
};

struct AbortTransactionRecord {
  static constexpr Schema schema{"AbortTransactionRecord", 25, 0, 0, 0};

  std::optional<std::string> reason;

  static void fields(auto& m, auto& v) { v(m.reason, Field("Reason").tagged(0)); }
};

} // namespace beck::protocol
