#pragma once

#include "protocol/field.h"

// The broker that coordinates a group or a transactional id.

namespace beck::protocol {

struct FindCoordinatorResponse;

struct FindCoordinatorRequest {
  static constexpr Schema schema{"FindCoordinatorRequest", 10, 0, 6, 3};
  using Response = FindCoordinatorResponse;

  std::string key;
  int8_t key_type = 0;
  std::vector<std::string> coordinator_keys;

  static void fields(auto& m, auto& v) {
    v(m.key, Field("Key").until(3));
    v(m.key_type, Field("KeyType").since(1));
    v(m.coordinator_keys, Field("CoordinatorKeys").since(4));
  }
};

struct FindCoordinatorResponse {
  static constexpr Schema schema{"FindCoordinatorResponse", 10, 0, 6, 3};

  struct Coordinator {
    std::string key;
    NodeId node_id{0};
    std::string host;
    int32_t port = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message = std::string();

    static void fields(auto& m, auto& v) {
      v(m.key, Field("Key"));
      v(m.node_id, Field("NodeId"));
      v(m.host, Field("Host"));
      v(m.port, Field("Port"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message = std::string();
  NodeId node_id{0};
  std::string host;
  int32_t port = 0;
  std::vector<Coordinator> coordinators;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs").since(1));
    v(m.error_code, Field("ErrorCode").until(3));
    v(m.error_message, Field("ErrorMessage").since(1).until(3));
    v(m.node_id, Field("NodeId").until(3));
    v(m.host, Field("Host").until(3));
    v(m.port, Field("Port").until(3));
    v(m.coordinators, Field("Coordinators").since(4));
  }
};

} // namespace beck::protocol
