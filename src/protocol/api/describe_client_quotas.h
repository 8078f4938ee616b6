#pragma once

#include "protocol/field.h"

// The quotas of users, client ids and addresses.

namespace beck::protocol {

struct DescribeClientQuotasResponse;

struct DescribeClientQuotasRequest {
  static constexpr Schema schema{"DescribeClientQuotasRequest", 48, 0, 1, 1};
  using Response = DescribeClientQuotasResponse;

  struct ComponentData {
    std::string entity_type;
    int8_t match_type = 0;
    std::optional<std::string> match = std::string();

    static void fields(auto& m, auto& v) {
      v(m.entity_type, Field("EntityType"));
      v(m.match_type, Field("MatchType"));
      v(m.match, Field("Match"));
    }
  };

  std::vector<ComponentData> components;
  bool strict = false;

  static void fields(auto& m, auto& v) {
    v(m.components, Field("Components"));
    v(m.strict, Field("Strict"));
  }
};

struct DescribeClientQuotasResponse {
  static constexpr Schema schema{"DescribeClientQuotasResponse", 48, 0, 1, 1};

  struct EntityData {
    std::string entity_type;
    std::optional<std::string> entity_name = std::string();

    static void fields(auto& m, auto& v) {
      v(m.entity_type, Field("EntityType"));
      v(m.entity_name, Field("EntityName"));
    }
  };

  struct ValueData {
    std::string key;
    double value = 0;

    static void fields(auto& m, auto& v) {
      v(m.key, Field("Key"));
      v(m.value, Field("Value"));
    }
  };

  struct EntryData {
    std::vector<EntityData> entity;
    std::vector<ValueData> values;

    static void fields(auto& m, auto& v) {
      v(m.entity, Field("Entity"));
      v(m.values, Field("Values"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message = std::string();
  std::optional<std::vector<EntryData>> entries = std::vector<EntryData>();

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
    v(m.entries, Field("Entries"));
  }
};

} // namespace beck::protocol
