#include "client/share/share_offsets.h"

#include "client/admin/admin.h"

namespace beck::client {

Result<ShareOffsets> share_offsets_in(protocol::DescribeShareGroupOffsetsResponse response,
                                      const std::string& group) {
  const std::string what = fmt::format("cannot get the offsets of share group '{}'", group);
  ShareOffsets offsets;
  BECK_ASSIGN(const auto* found, only(response.groups));
  BECK_TRY(check(found->error_code, what, found->error_message));
  for (const auto& topic : found->topics) {
    for (const auto& partition : topic.partitions) {
      // A topic that is being deleted has no offsets to show.
      if (partition.error_code == ErrorCode::unknown_topic_or_partition) {
        continue;
      }
      BECK_TRY(check(partition.error_code, what, partition.error_message));
      ShareOffset& offset = offsets[{topic.topic_name, partition.partition_index}];
      if (partition.start_offset.is_set()) {
        offset = {partition.start_offset, partition.leader_epoch,
                  partition.lag < 0 ? std::nullopt : std::optional(partition.lag)};
      }
    }
  }
  return offsets;
}

} // namespace beck::client
