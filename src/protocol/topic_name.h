#pragma once

#include "base/result.h"

namespace beck::protocol {

constexpr std::string_view metadata_topic = "__cluster_metadata";
constexpr std::string_view offsets_topic = "__consumer_offsets";
constexpr std::string_view transaction_state_topic = "__transaction_state";
constexpr std::string_view share_state_topic = "__share_group_state";
/// The Schema Registry's. To Kafka it is a topic like any other.
constexpr std::string_view schemas_topic = "_schemas";
/// Where `beck copy` keeps its progress, in the destination. Patterns pass it over.
constexpr std::string_view copy_progress_topic = "_beck_copy_progress";

constexpr size_t max_topic_name_length = 249;

/// The coordinators' topics, which clients may read but not write.
constexpr bool is_internal_topic(std::string_view name) {
  return name == offsets_topic || name == transaction_state_topic || name == share_state_topic;
}

/// Kafka's rule, which also makes the name safe as a directory's. Fails with
/// INVALID_TOPIC_EXCEPTION.
Status check_topic_name(std::string_view name);

} // namespace beck::protocol
