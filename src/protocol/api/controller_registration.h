#pragma once

#include "protocol/records/broker_records.h"

// A controller tells the cluster its listeners and its features (KIP-919).

namespace beck::protocol {

struct ControllerRegistrationResponse;

struct ControllerRegistrationRequest {
  static constexpr Schema schema{"ControllerRegistrationRequest", 70, 0, 0, 0};
  using Response = ControllerRegistrationResponse;

  NodeId controller_id{0};
  Uuid incarnation_id;
  bool zk_migration_ready = false;
  std::vector<RegisterBrokerRecord::BrokerEndpoint> listeners;
  std::vector<RegisterBrokerRecord::BrokerFeature> features;

  static void fields(auto& m, auto& v) {
    v(m.controller_id, Field("ControllerId"));
    v(m.incarnation_id, Field("IncarnationId"));
    v(m.zk_migration_ready, Field("ZkMigrationReady"));
    v(m.listeners, Field("Listeners"));
    v(m.features, Field("Features"));
  }
};

struct ControllerRegistrationResponse {
  static constexpr Schema schema{"ControllerRegistrationResponse", 70, 0, 0, 0};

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
