#pragma once

#include "protocol/field.h"

// The records of __cluster_metadata that concern brokers.

namespace beck::protocol {

struct RegisterBrokerRecord {
  static constexpr Schema schema{"RegisterBrokerRecord", 0, 0, 4, 0};

  struct BrokerEndpoint {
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

  struct BrokerFeature {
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
  bool is_migrating_zk_broker = false;
  Uuid incarnation_id;
  BrokerEpoch broker_epoch{0};
  std::vector<BrokerEndpoint> end_points;
  std::vector<BrokerFeature> features;
  std::optional<std::string> rack = std::string();
  bool fenced = true;
  bool in_controlled_shutdown = false;
  std::vector<Uuid> log_dirs;
  std::optional<std::vector<Uuid>> cordoned_log_dirs;

  static void fields(auto& m, auto& v) {
    v(m.broker_id, Field("BrokerId"));
    v(m.is_migrating_zk_broker, Field("IsMigratingZkBroker").since(2));
    v(m.incarnation_id, Field("IncarnationId"));
    v(m.broker_epoch, Field("BrokerEpoch"));
    v(m.end_points, Field("EndPoints"));
    v(m.features, Field("Features"));
    v(m.rack, Field("Rack"));
    v(m.fenced, Field("Fenced"));
    v(m.in_controlled_shutdown, Field("InControlledShutdown").since(1));
    v(m.log_dirs, Field("LogDirs").since(3).tagged(0));
    v(m.cordoned_log_dirs, Field("CordonedLogDirs").since(4).tagged(1));
  }
};

struct UnregisterBrokerRecord {
  static constexpr Schema schema{"UnregisterBrokerRecord", 1, 0, 0, 0};

  NodeId broker_id{0};
  BrokerEpoch broker_epoch{0};

  static void fields(auto& m, auto& v) {
    v(m.broker_id, Field("BrokerId"));
    v(m.broker_epoch, Field("BrokerEpoch"));
  }
};

struct FenceBrokerRecord {
  static constexpr Schema schema{"FenceBrokerRecord", 7, 0, 0, 0};

  NodeId id{0};
  BrokerEpoch epoch{0};

  static void fields(auto& m, auto& v) {
    v(m.id, Field("Id"));
    v(m.epoch, Field("Epoch"));
  }
};

struct UnfenceBrokerRecord {
  static constexpr Schema schema{"UnfenceBrokerRecord", 8, 0, 0, 0};

  NodeId id{0};
  BrokerEpoch epoch{0};

  static void fields(auto& m, auto& v) {
    v(m.id, Field("Id"));
    v(m.epoch, Field("Epoch"));
  }
};

struct BrokerRegistrationChangeRecord {
  static constexpr Schema schema{"BrokerRegistrationChangeRecord", 17, 0, 3, 0};

  NodeId broker_id{0};
  BrokerEpoch broker_epoch{0};
  int8_t fenced = 0;
  int8_t in_controlled_shutdown = 0;
  std::vector<Uuid> log_dirs;
  std::optional<std::vector<Uuid>> cordoned_log_dirs;

  static void fields(auto& m, auto& v) {
    v(m.broker_id, Field("BrokerId"));
    v(m.broker_epoch, Field("BrokerEpoch"));
    v(m.fenced, Field("Fenced").tagged(0));
    v(m.in_controlled_shutdown, Field("InControlledShutdown").since(1).tagged(1));
    v(m.log_dirs, Field("LogDirs").since(2).tagged(2));
    v(m.cordoned_log_dirs, Field("CordonedLogDirs").since(3).tagged(3));
  }
};

struct ProducerIdsRecord {
  static constexpr Schema schema{"ProducerIdsRecord", 15, 0, 0, 0};

  NodeId broker_id{0};
  BrokerEpoch broker_epoch;
  ProducerId next_producer_id{0};

  static void fields(auto& m, auto& v) {
    v(m.broker_id, Field("BrokerId"));
    v(m.broker_epoch, Field("BrokerEpoch"));
    v(m.next_producer_id, Field("NextProducerId"));
  }
};

} // namespace beck::protocol
