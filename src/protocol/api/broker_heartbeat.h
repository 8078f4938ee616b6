#pragma once

#include "protocol/field.h"

// A broker reports its progress through the metadata log, and asks to be unfenced or to stop.

namespace beck::protocol {

struct BrokerHeartbeatResponse;

struct BrokerHeartbeatRequest {
  static constexpr Schema schema{"BrokerHeartbeatRequest", 63, 0, 2, 0};
  using Response = BrokerHeartbeatResponse;

  /// Where the broker's log of a partition that has no leader ends.
  struct LogEnd {
    Uuid topic_id;
    int32_t partition_index = 0;
    /// The partition's, as the broker knows it. The log cannot change while that lasts.
    LeaderEpoch leader_epoch;
    /// That of the log's last batch, and the last in which this replica led.
    LeaderEpoch last_epoch;
    LeaderEpoch led_epoch;
    Offset end_offset;

    bool operator==(const LogEnd&) const = default;

    static void fields(auto& m, auto& v) {
      v(m.topic_id, Field("TopicId"));
      v(m.partition_index, Field("PartitionIndex"));
      v(m.leader_epoch, Field("LeaderEpoch"));
      v(m.last_epoch, Field("LastEpoch"));
      v(m.led_epoch, Field("LedEpoch"));
      v(m.end_offset, Field("EndOffset"));
    }
  };

  NodeId broker_id{0};
  BrokerEpoch broker_epoch;
  Offset current_metadata_offset{0};
  bool want_fence = false;
  bool want_shut_down = false;
  std::vector<Uuid> offline_log_dirs;
  std::optional<std::vector<Uuid>> cordoned_log_dirs;
  /// beck's own, under a tag far beyond Kafka's, which Apache's controllers skip. beck's brokers
  /// send it even when it is empty, so null tells of a broker that cannot report.
  std::optional<std::vector<LogEnd>> log_ends;

  static void fields(auto& m, auto& v) {
    v(m.broker_id, Field("BrokerId"));
    v(m.broker_epoch, Field("BrokerEpoch"));
    v(m.current_metadata_offset, Field("CurrentMetadataOffset"));
    v(m.want_fence, Field("WantFence"));
    v(m.want_shut_down, Field("WantShutDown"));
    v(m.offline_log_dirs, Field("OfflineLogDirs").since(1).tagged(0));
    v(m.cordoned_log_dirs, Field("CordonedLogDirs").since(2).tagged(1));
    v(m.log_ends, Field("LogEnds").tagged(10'000));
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
