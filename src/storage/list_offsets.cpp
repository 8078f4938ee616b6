#include "storage/list_offsets.h"

#include <map>

namespace beck::storage {

using namespace protocol;

ListOffsetsResponse list_offsets(const ListOffsetsRequest& request, const OffsetLookUp& look_up) {
  std::map<std::pair<std::string_view, int32_t>, int> mentions;
  for (const auto& topic : request.topics) {
    for (const auto& partition : topic.partitions) {
      ++mentions[{topic.name, partition.partition_index}];
    }
  }
  ListOffsetsResponse response;
  for (const auto& topic : request.topics) {
    response.topics.push_back({topic.name});
    for (const auto& wanted : topic.partitions) {
      const auto found = mentions[{topic.name, wanted.partition_index}] > 1
                             ? Error{ErrorCode::invalid_request}
                             : look_up(topic.name, wanted);
      const TimedOffset place = found ? *found : TimedOffset();
      response.topics.back().partitions.push_back(
          {wanted.partition_index, found.code(), place.timestamp, place.offset, place.epoch});
    }
  }
  return response;
}

} // namespace beck::storage
