#include "client/commit_batches.h"

namespace beck::client {
namespace {

constexpr size_t max_batch_bytes = 128 * kibibyte;
/// More than a record takes besides its strings.
constexpr size_t record_overhead_bytes = 80;

} // namespace

std::vector<protocol::OffsetCommitRequest> split_commit(protocol::OffsetCommitRequest request) {
  auto topics = std::exchange(request.topics, {});
  std::vector<protocol::OffsetCommitRequest> parts = {request};
  size_t batch_bytes = 0;
  for (auto& topic : topics) {
    bool is_listed = false;
    for (auto& partition : std::exchange(topic.partitions, {})) {
      const size_t bytes = record_overhead_bytes + request.group_id.size() + topic.name.size() +
                           partition.committed_metadata.value_or("").size();
      if (batch_bytes > 0 && batch_bytes + bytes > max_batch_bytes) {
        parts.push_back(request);
        batch_bytes = 0;
        is_listed = false;
      }
      if (!std::exchange(is_listed, true)) {
        parts.back().topics.push_back(topic);
      }
      parts.back().topics.back().partitions.push_back(std::move(partition));
      batch_bytes += bytes;
    }
  }
  return parts;
}

} // namespace beck::client
