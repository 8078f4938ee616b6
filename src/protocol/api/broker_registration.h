#pragma once

#include "protocol/field.h"

// A broker introduces itself to the controller, and is given its epoch.

namespace beck::protocol {

struct BrokerRegistrationResponse;

struct BrokerRegistrationRequest {
  static constexpr Schema schema{"BrokerRegistrationRequest", 62, 0, 4, 0};
  using Response = BrokerRegistrationResponse;

  struct Listener {
    std::string name;
    std::string host;
    uint16_t port = 0;
    int16_t security_protocol = 0;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.host, Field("Host"));
      v(m.port, Field("Port"));
      v(m.security_protocol, Field("SecurityProtocol"));
    }
  };

  struct Feature {
    std::string name;
    int16_t min_supported_version = 0;
    int16_t max_supported_version = 0;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.min_supported_version, Field("MinSupportedVersion"));
      v(m.max_supported_version, Field("MaxSupportedVersion"));
    }
  };

  NodeId broker_id{0};
  std::string cluster_id;
  Uuid incarnation_id;
  std::vector<Listener> listeners;
  std::vector<Feature> features;
  std::optional<std::string> rack = std::string();
  bool is_migrating_zk_broker = false;
  std::vector<Uuid> log_dirs;
  BrokerEpoch previous_broker_epoch;

  static void fields(auto& m, auto& v) {
    v(m.broker_id, Field("BrokerId"));
    v(m.cluster_id, Field("ClusterId"));
    v(m.incarnation_id, Field("IncarnationId"));
    v(m.listeners, Field("Listeners"));
    v(m.features, Field("Features"));
    v(m.rack, Field("Rack"));
    v(m.is_migrating_zk_broker, Field("IsMigratingZkBroker").since(1));
    v(m.log_dirs, Field("LogDirs").since(2));
    v(m.previous_broker_epoch, Field("PreviousBrokerEpoch").since(3));
  }
};

struct BrokerRegistrationResponse {
  static constexpr Schema schema{"BrokerRegistrationResponse", 62, 0, 4, 0};

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  BrokerEpoch broker_epoch;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.broker_epoch, Field("BrokerEpoch"));
  }
};

} // namespace beck::protocol
