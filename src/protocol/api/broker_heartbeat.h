#pragma once

#include "protocol/field.h"

// A broker reports its progress through the metadata log, and asks to be unfenced or to stop.

namespace beck::protocol {

struct BrokerHeartbeatResponse;

struct BrokerHeartbeatRequest {
  static constexpr Schema schema{"BrokerHeartbeatRequest", 63, 0, 2, 0};
  using Response = BrokerHeartbeatResponse;

  NodeId broker_id{0};
  BrokerEpoch broker_epoch;
  Offset current_metadata_offset{0};
  bool want_fence = false;
  bool want_shut_down = false;
  std::vector<Uuid> offline_log_dirs;
  std::optional<std::vector<Uuid>> cordoned_log_dirs;

  static void fields(auto& m, auto& v) {
    v(m.broker_id, Field("BrokerId"));
    v(m.broker_epoch, Field("BrokerEpoch"));
    v(m.current_metadata_offset, Field("CurrentMetadataOffset"));
    v(m.want_fence, Field("WantFence"));
    v(m.want_shut_down, Field("WantShutDown"));
    v(m.offline_log_dirs, Field("OfflineLogDirs").since(1).tagged(0));
    v(m.cordoned_log_dirs, Field("CordonedLogDirs").since(2).tagged(1));
  }
};

struct BrokerHeartbeatResponse {
  static constexpr Schema schema{"BrokerHeartbeatResponse", 63, 0, 2, 0};

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  bool is_caught_up = false;
  bool is_fenced = true;
  bool should_shut_down = false;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.is_caught_up, Field("IsCaughtUp"));
    v(m.is_fenced, Field("IsFenced"));
    v(m.should_shut_down, Field("ShouldShutDown"));
  }
};

} // namespace beck::protocol
