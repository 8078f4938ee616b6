#pragma once

#include "protocol/field.h"

// Sets or removes quotas.

namespace beck::protocol {

struct AlterClientQuotasResponse;

struct AlterClientQuotasRequest {
  static constexpr Schema schema{"AlterClientQuotasRequest", 49, 0, 1, 1};
  using Response = AlterClientQuotasResponse;

  struct EntityData {
    std::string entity_type;
    std::optional<std::string> entity_name = std::string();

    static void fields(auto& m, auto& v) {
      v(m.entity_type, Field("EntityType"));
      v(m.entity_name, Field("EntityName"));
    }
  };

  struct OpData {
    std::string key;
    double value = 0;
    bool remove = false;

    static void fields(auto& m, auto& v) {
      v(m.key, Field("Key"));
      v(m.value, Field("Value"));
      v(m.remove, Field("Remove"));
    }
  };

  struct EntryData {
    std::vector<EntityData> entity;
    std::vector<OpData> ops;

    static void fields(auto& m, auto& v) {
      v(m.entity, Field("Entity"));
      v(m.ops, Field("Ops"));
    }
  };

  std::vector<EntryData> entries;
  bool validate_only = false;

  static void fields(auto& m, auto& v) {
    v(m.entries, Field("Entries"));
    v(m.validate_only, Field("ValidateOnly"));
  }
};

struct AlterClientQuotasResponse {
  static constexpr Schema schema{"AlterClientQuotasResponse", 49, 0, 1, 1};

  struct EntityData {
    std::string entity_type;
    std::optional<std::string> entity_name = std::string();

    static void fields(auto& m, auto& v) {
      v(m.entity_type, Field("EntityType"));
      v(m.entity_name, Field("EntityName"));
    }
  };

  struct EntryData {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message = std::string();
    std::vector<EntityData> entity;

    static void fields(auto& m, auto& v) {
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
      v(m.entity, Field("Entity"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<EntryData> entries;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.entries, Field("Entries"));
  }
};

} // namespace beck::protocol
