#include "client/metadata_tracker.h"

#include <doctest/doctest.h>

namespace beck::client {
namespace {

protocol::MetadataResponse::Topic answer(uint64_t id, int32_t leader, int32_t epoch) {
  return {.topic_id = {id, id},
          .partitions = {{.leader_id = NodeId(leader), .leader_epoch = LeaderEpoch(epoch)}}};
}

TEST_CASE("a leader from an older epoch is ignored, unless the topic was made anew") {
  TopicMetadata topic;
  topic.update(answer(1, 2, 5));
  topic.update(answer(1, 3, 4));
  CHECK(topic.partitions.at(0).id == NodeId(2));
  topic.update(answer(2, 3, 0));
  CHECK(topic.partitions.at(0).id == NodeId(3));
}

} // namespace
} // namespace beck::client
