#pragma once

#include "protocol/field.h"

// What precedes every request and response.

namespace beck::protocol {

struct RequestHeader {
  static constexpr Schema schema{"RequestHeader", -1, 1, 2, 2};

  int16_t request_api_key = 0;
  int16_t request_api_version = 0;
  int32_t correlation_id = 0;
  std::optional<std::string> client_id = std::string();

  static void fields(auto& m, auto& v) {
    v(m.request_api_key, Field("RequestApiKey"));
    v(m.request_api_version, Field("RequestApiVersion"));
    v(m.correlation_id, Field("CorrelationId"));
    v(m.client_id, Field("ClientId").never_compact());
  }
};

struct ResponseHeader {
  static constexpr Schema schema{"ResponseHeader", -1, 0, 1, 1};

  int32_t correlation_id = 0;

  static void fields(auto& m, auto& v) { v(m.correlation_id, Field("CorrelationId")); }
};

} // namespace beck::protocol
