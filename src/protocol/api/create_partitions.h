#pragma once

#include "protocol/field.h"

// Adds partitions to topics.

namespace beck::protocol {

struct CreatePartitionsResponse;

struct CreatePartitionsRequest {
  static constexpr Schema schema{"CreatePartitionsRequest", 37, 0, 3, 2};
  using Response = CreatePartitionsResponse;

  struct Assignment {
    std::vector<NodeId> broker_ids;

    static void fields(auto& m, auto& v) { v(m.broker_ids, Field("BrokerIds")); }
  };

  struct Topic {
    std::string name;
    int32_t count = 0;
    std::optional<std::vector<Assignment>> assignments = std::vector<Assignment>();

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.count, Field("Count"));
      v(m.assignments, Field("Assignments"));
    }
  };

  std::vector<Topic> topics;
  int32_t timeout_ms = 0;
  bool validate_only = false;

  static void fields(auto& m, auto& v) {
    v(m.topics, Field("Topics"));
    v(m.timeout_ms, Field("TimeoutMs"));
    v(m.validate_only, Field("ValidateOnly"));
  }
};

struct CreatePartitionsResponse {
  static constexpr Schema schema{"CreatePartitionsResponse", 37, 0, 3, 2};

  struct TopicResult {
    std::string name;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<TopicResult> results;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.results, Field("Results"));
  }
};

} // namespace beck::protocol
