#include "client/admin/reassignment_plan.h"
#include "support/fixtures.h"

using namespace beck;
using namespace beck::client;
using test::must;

namespace {

Replicas on(std::initializer_list<int32_t> ids) {
  return {ids.begin(), ids.end()};
}

Assignment topic_of(int32_t partitions, size_t replicas) {
  Assignment assignment;
  for (int32_t index = 0; index < partitions; ++index) {
    assignment[{"t", index}] = Replicas(replicas);
  }
  return assignment;
}

std::map<NodeId, std::string> brokers_in(std::string_view racks) {
  std::map<NodeId, std::string> brokers;
  for (const char rack : racks) {
    brokers.emplace(static_cast<int32_t>(brokers.size()), std::string(1, rack));
  }
  return brokers;
}

} // namespace

TEST_CASE("a proposal spreads leaders and replicas evenly, and each partition over the racks") {
  for (const std::string_view layout : {"aaa", "aaaaaa", "abc", "aabbcc", "aaabbb"}) {
    CAPTURE(layout);
    const auto racks = brokers_in(layout);
    const size_t rack_count = std::set(layout.begin(), layout.end()).size();
    std::map<NodeId, int> led;
    std::map<NodeId, int> held;
    for (const auto& [partition, replicas] : must(propose_assignment(topic_of(60, 3), racks))) {
      std::set<std::string> used;
      ++led[replicas.front()];
      for (const NodeId broker : replicas) {
        ++held[broker];
        used.insert(racks.at(broker));
      }
      CHECK(std::set(replicas.begin(), replicas.end()).size() == 3);
      CHECK(used.size() == rack_count);
    }
    for (const auto& [broker, rack] : racks) {
      CHECK(led[broker] == 60 / std::ssize(racks));
      CHECK(std::abs(held[broker] - 180 / std::ssize(racks)) <= 1);
    }
  }
}

TEST_CASE("a proposal needs as many brokers as a partition has replicas") {
  CHECK(!propose_assignment(topic_of(1, 3), brokers_in("ab")));
  CHECK(!propose_assignment(topic_of(1, 1), {}));
}

TEST_CASE("a throttle covers the moves under way, whose new replicas are no sources") {
  const std::map<TopicPartition, Reassignment> under_way{
      {{"t", 0}, {on({3, 1, 2}), on({3}), on({2})}}, {{"u", 0}, {on({5, 1}), on({5}), on({1})}}};
  const ThrottledReplicas throttled =
      throttled_replicas(under_way, {{{"t", 0}, on({3, 1, 2})}, {{"t", 1}, on({2})}},
                         {{{"t", 0}, on({3, 4})}, {{"t", 1}, on({2, 1})}});
  CHECK(throttled.topics.at("t").leaders == "0:1,0:2,1:2");
  CHECK(throttled.topics.at("t").followers == "0:3,0:4,1:1");
  CHECK(throttled.topics.at("u").followers == "0:5");
  CHECK(throttled.brokers.size() == 5);
}
