#include "replica/cluster_view.h"

namespace beck::replica {

Result<Hosted> ClusterView::find(std::string_view name, Uuid id, int32_t index) const {
  if (id.is_set()) {
    const std::string* known = image->topic_names.find(id);
    if (known == nullptr) {
      return Error{ErrorCode::unknown_topic_id};
    }
    name = *known;
  }
  const HostedTopic* topic = topics.find(name);
  if (topic == nullptr || index < 0 || index >= std::ssize(topic->partitions)) {
    return Error{ErrorCode::unknown_topic_or_partition};
  }
  if (!topic->partitions[index]) {
    return Error{ErrorCode::not_leader_or_follower};
  }
  return Hosted{topic->partitions[index].get(), topic->config.get()};
}

} // namespace beck::replica
