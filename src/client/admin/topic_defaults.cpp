#include "client/admin/topic_defaults.h"

#include "protocol/api/create_topics.h"

namespace beck::client {

Result<TopicDefaults> describe_topic_defaults(Admin& admin, const std::string& missing_topic) {
  // The first version whose answer has the settings (KIP-525).
  constexpr protocol::Version tells_settings = 5;
  const protocol::CreateTopicsRequest trial{.topics = {{missing_topic, -1, -1}},
                                            .timeout_ms = admin.operation_timeout_ms(),
                                            .validate_only = true};
  TopicDefaults defaults;
  const auto read = [&](auto& response) -> Status {
    BECK_ASSIGN(const auto* result, only(response.topics));
    // Whatever else is wrong, the real creation names it.
    if (result->error_code == ErrorCode::none && result->configs) {
      defaults.replication_factor = std::max<int16_t>(result->replication_factor, 1);
      for (const auto& setting : *result->configs) {
        defaults.settings[setting.name] = setting.value.value_or("");
      }
    }
    return is_transient(result->error_code) ? check(result->error_code, "cannot create a topic")
                                            : Status();
  };
  const Status asked = admin.call(Route::controller(), trial, read, {.oldest = tells_settings});
  BECK_TRY(asked.code() == ErrorCode::unsupported_version ? Status() : asked);
  return defaults;
}

} // namespace beck::client
