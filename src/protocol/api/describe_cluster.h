#pragma once

#include "protocol/field.h"

// The cluster's id and its nodes.

namespace beck::protocol {

struct DescribeClusterResponse;

struct DescribeClusterRequest {
  static constexpr Schema schema{"DescribeClusterRequest", 60, 0, 2, 0};
  using Response = DescribeClusterResponse;

  bool include_cluster_authorized_operations = false;
  int8_t endpoint_type = 1;
  bool include_fenced_brokers = false;

  static void fields(auto& m, auto& v) {
    v(m.include_cluster_authorized_operations, Field("IncludeClusterAuthorizedOperations"));
    v(m.endpoint_type, Field("EndpointType").since(1));
    v(m.include_fenced_brokers, Field("IncludeFencedBrokers").since(2));
  }
};

struct DescribeClusterResponse {
  static constexpr Schema schema{"DescribeClusterResponse", 60, 0, 2, 0};

  struct Broker {
    NodeId broker_id{0};
    std::string host;
    int32_t port = 0;
    std::optional<std::string> rack;
    bool is_fenced = false;

    static void fields(auto& m, auto& v) {
      v(m.broker_id, Field("BrokerId"));
      v(m.host, Field("Host"));
      v(m.port, Field("Port"));
      v(m.rack, Field("Rack"));
      v(m.is_fenced, Field("IsFenced").since(2));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  int8_t endpoint_type = 1;
  std::string cluster_id;
  NodeId controller_id;
  std::vector<Broker> brokers;
  int32_t cluster_authorized_operations = operations_omitted;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
    v(m.endpoint_type, Field("EndpointType").since(1));
    v(m.cluster_id, Field("ClusterId"));
    v(m.controller_id, Field("ControllerId"));
    v(m.brokers, Field("Brokers"));
    v(m.cluster_authorized_operations, Field("ClusterAuthorizedOperations"));
  }
};

} // namespace beck::protocol
