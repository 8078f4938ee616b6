#pragma once

#include "metadata/cluster_image.h"
#include "protocol/api/offset_commit.h"

#include <algorithm>

// OffsetCommit, TxnOffsetCommit and OffsetDelete pass to the coordinator only the partitions that
// exist. Their responses have the same shape, which these functions fill in for all.

namespace beck::broker {

/// Looks a topic up, and fills in whichever of the name and the id the client left out.
inline Result<const metadata::Topic*> identify_topic(const metadata::ClusterImage& image,
                                                     bool is_by_id,
                                                     protocol::OffsetCommitRequest::Topic& topic) {
  const metadata::Topic* known =
      is_by_id ? image.find_topic(topic.topic_id) : image.topics.find(topic.name);
  if (known == nullptr) {
    return Error{is_by_id ? ErrorCode::unknown_topic_id : ErrorCode::unknown_topic_or_partition};
  }
  topic.name = known->name;
  topic.topic_id = known->id;
  return known;
}

/// Gives `response` an entry for every partition of `request`, with an error for those that do not
/// exist, and removes those from `request`. `find(topic)` looks a requested topic up.
void filter_existing_partitions(auto& request, auto& response, const auto& find) {
  for (auto& topic : request.topics) {
    auto& answered = response.topics.emplace_back();
    answered.name = topic.name;
    const Result<const metadata::Topic*> known = find(topic);
    const auto verdict = [&](const auto& partition) {
      const int32_t index = partition.partition_index;
      return known && (index < 0 || index >= std::ssize((*known)->partitions))
                 ? ErrorCode::unknown_topic_or_partition
                 : known.code();
    };
    for (const auto& partition : topic.partitions) {
      answered.partitions.push_back({partition.partition_index, verdict(partition)});
    }
    std::erase_if(topic.partitions,
                  [&](const auto& partition) { return verdict(partition) != ErrorCode::none; });
  }
}

/// Sets the entries that had no error from the coordinator's answer to the sifted request.
template <class Decided> void merge_outcomes(auto& response, const Result<Decided>& decided) {
  for (size_t i = 0; i < response.topics.size(); ++i) {
    size_t next = 0;
    for (auto& partition : response.topics[i].partitions) {
      if (partition.error_code == ErrorCode::none) {
        partition.error_code =
            decided ? decided->topics[i].partitions[next++].error_code : decided.code();
      }
    }
  }
}

} // namespace beck::broker
