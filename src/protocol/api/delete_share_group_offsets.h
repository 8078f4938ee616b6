#pragma once

#include "protocol/field.h"

// Makes an empty share group forget topics.

namespace beck::protocol {

struct DeleteShareGroupOffsetsResponse;

struct DeleteShareGroupOffsetsRequest {
  static constexpr Schema schema{"DeleteShareGroupOffsetsRequest", 92, 0, 0, 0};
  using Response = DeleteShareGroupOffsetsResponse;

  struct Topic {
    std::string topic_name;

    static void fields(auto& m, auto& v) { v(m.topic_name, Field("TopicName")); }
  };

  std::string group_id;
  std::vector<Topic> topics;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.topics, Field("Topics"));
  }
};

struct DeleteShareGroupOffsetsResponse {
  static constexpr Schema schema{"DeleteShareGroupOffsetsResponse", 92, 0, 0, 0};

  struct Topic {
    std::string topic_name;
    Uuid topic_id;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& m, auto& v) {
      v(m.topic_name, Field("TopicName"));
      v(m.topic_id, Field("TopicId"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> responses;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
    v(m.responses, Field("Responses"));
  }
};

} // namespace beck::protocol
