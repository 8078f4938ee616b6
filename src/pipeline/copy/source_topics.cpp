#include "pipeline/copy/source_topics.h"

#include "protocol/topic_name.h"

#include <algorithm>

namespace beck::pipeline {

bool TopicSelection::includes(const std::string& topic) const {
  if (std::ranges::count(names, topic) > 0) {
    return true;
  }
  const bool is_special = protocol::is_internal_topic(topic) || topic == protocol::schemas_topic ||
                          topic == protocol::copy_progress_topic;
  return !is_special && (pattern ? (*pattern)(topic) : names.empty());
}

Result<client::Topics> TopicSelection::list(client::Admin& admin,
                                            std::set<std::string> also) const {
  if (!pattern && !names.empty() && also.empty()) {
    return client::list_topics(admin, std::set(names.begin(), names.end()));
  }
  // Asking by name for a topic that the user may not see is an error.
  BECK_ASSIGN(client::Topics topics, client::list_topics(admin));
  std::erase_if(topics, [&](const auto& entry) {
    return !includes(entry.first) && !also.contains(entry.first);
  });
  return topics;
}

Status TopicSelection::check_names(client::Admin& admin, const client::Topics& found) const {
  for (const std::string& name : names) {
    if (protocol::is_internal_topic(name)) {
      return failure("topic '{}' is a coordinator's, which no client can write", name);
    }
    if (!found.contains(name)) {
      BECK_TRY(client::list_topics(admin, std::set{name}));
      BECK_ASSIGN(const client::Topics all, client::list_topics(admin));
      return client::missing_topic(name, all);
    }
  }
  return {};
}

Result<std::string> cluster_id_of(client::Admin& admin) {
  BECK_ASSIGN(const auto metadata, admin.metadata(std::set<std::string>()));
  return metadata.cluster_id.value_or("");
}

} // namespace beck::pipeline
