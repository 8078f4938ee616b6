#pragma once

#include "protocol/records/broker_records.h"

// The records of __cluster_metadata that concern controllers.

namespace beck::protocol {

struct RegisterControllerRecord {
  static constexpr Schema schema{"RegisterControllerRecord", 27, 0, 0, 0};

  NodeId controller_id{0};
  Uuid incarnation_id;
  bool zk_migration_ready = false;
  std::vector<RegisterBrokerRecord::BrokerEndpoint> end_points;
  std::vector<RegisterBrokerRecord::BrokerFeature> features;

  static void fields(auto& m, auto& v) {
    v(m.controller_id, Field("ControllerId"));
    v(m.incarnation_id, Field("IncarnationId"));
    v(m.zk_migration_ready, Field("ZkMigrationReady"));
    v(m.end_points, Field("EndPoints"));
    v(m.features, Field("Features"));
  }
};

struct NoOpRecord {
  static constexpr Schema schema{"NoOpRecord", 20, 0, 0, 0};

  static void fields(auto&, auto&) {}
};

struct ZkMigrationStateRecord {
  static constexpr Schema schema{"ZkMigrationStateRecord", 21, 0, 0, 0};

  int8_t zk_migration_state = 0;

  static void fields(auto& m, auto& v) { v(m.zk_migration_state, Field("ZkMigrationState")); }
};

} // namespace beck::protocol
