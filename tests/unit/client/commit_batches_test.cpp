#include "client/commit_batches.h"

#include <doctest/doctest.h>
#include <map>

namespace beck::client {
namespace {

TEST_CASE("a wide commit is split into small requests that keep every offset and the member") {
  protocol::OffsetCommitRequest request{.group_id = "g", .member_id = "m"};
  for (const char letter : {'a', 'b', 'c'}) {
    request.topics.push_back({std::string(240, letter)});
    for (int32_t index = 0; index < 3'000; ++index) {
      request.topics.back().partitions.push_back({index, Offset(index)});
    }
  }
  std::map<std::string, int32_t> next;
  for (const auto& part : split_commit(request)) {
    CHECK(part.member_id == "m");
    size_t count = 0;
    for (const auto& topic : part.topics) {
      CHECK(topic.partitions.front().partition_index == next[topic.name]);
      next[topic.name] += static_cast<int32_t>(topic.partitions.size());
      count += topic.partitions.size();
    }
    CHECK(count * 240 < 128 * kibibyte);
  }
  for (const auto& topic : request.topics) {
    CHECK(next[topic.name] == 3'000);
  }
}

} // namespace
} // namespace beck::client
