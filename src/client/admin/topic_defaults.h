#pragma once

#include "client/admin/admin.h"

namespace beck::client {

/// What a topic gets if it is created with nothing but a name.
struct TopicDefaults {
  /// Every setting that the brokers know.
  Properties settings;
  int16_t replication_factor = 1;
};

/// Asks as if to create `missing_topic`, and changes nothing. The settings are empty if the broker
/// is older than Kafka 2.4, or the user may not read them.
Result<TopicDefaults> describe_topic_defaults(Admin& admin, const std::string& missing_topic);

} // namespace beck::client
