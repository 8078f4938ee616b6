#pragma once

#include "protocol/field.h"

// Deletes topics, by name or by id.

namespace beck::protocol {

struct DeleteTopicsResponse;

struct DeleteTopicsRequest {
  static constexpr Schema schema{"DeleteTopicsRequest", 20, 1, 6, 4};
  using Response = DeleteTopicsResponse;

  struct DeleteTopicState {
    std::optional<std::string> name;
    Uuid topic_id;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.topic_id, Field("TopicId"));
    }
  };

  std::vector<DeleteTopicState> topics;
  std::vector<std::string> topic_names;
  int32_t timeout_ms = 0;

  static void fields(auto& m, auto& v) {
    v(m.topics, Field("Topics").since(6));
    v(m.topic_names, Field("TopicNames").until(5));
    v(m.timeout_ms, Field("TimeoutMs"));
  }
};

struct DeleteTopicsResponse {
  static constexpr Schema schema{"DeleteTopicsResponse", 20, 1, 6, 4};

  struct DeletableTopicResult {
    std::optional<std::string> name = std::string();
    Uuid topic_id;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name").nullable_since(6));
      v(m.topic_id, Field("TopicId").since(6));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage").since(5));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<DeletableTopicResult> responses;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.responses, Field("Responses"));
  }
};

} // namespace beck::protocol
