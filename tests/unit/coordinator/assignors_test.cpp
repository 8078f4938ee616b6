#include "coordinator/group/assignors.h"

#include <algorithm>
#include <doctest/doctest.h>
#include <numeric>
#include <random>

using namespace beck;
using namespace beck::coordinator;

namespace {

Assignable topics_of(const std::vector<int>& sizes) {
  Assignable topics;
  for (const int size : sizes) {
    auto& indexes = topics[Uuid{1, topics.size()}] = std::vector<int32_t>(size);
    std::iota(indexes.begin(), indexes.end(), 0);
  }
  return topics;
}

Subscriber to_all(const Assignable& topics) {
  const auto ids = std::make_shared<std::set<Uuid>>();
  for (const auto& [id, indexes] : topics) {
    ids->insert(id);
  }
  return {ids, {}};
}

std::vector<size_t> loads(const std::vector<Subscriber>& members) {
  std::vector<size_t> all;
  all.reserve(members.size());
  for (const Subscriber& member : members) {
    all.push_back(member.partitions.size());
  }
  return all;
}

std::map<PartitionId, int> holder_counts(const std::vector<Subscriber>& members) {
  std::map<PartitionId, int> counts;
  for (const Subscriber& member : members) {
    for (const PartitionId& partition : member.partitions) {
      REQUIRE(member.topics->contains(partition.topic));
      ++counts[partition];
    }
  }
  return counts;
}

} // namespace

TEST_CASE("a join takes only the newcomer's share, and a leave moves only the leaver's") {
  const Assignable topics = topics_of({17, 40, 3});
  std::vector<Subscriber> members;
  const auto check_change = [&](size_t stayers, bool do_stayers_shrink) {
    const std::vector<Subscriber> before = members;
    assign_uniformly(topics, members);
    const auto [least, most] = std::ranges::minmax(loads(members));
    CHECK((most - least <= 1 && holder_counts(members).size() == 60));
    for (size_t i = 0; i < stayers; ++i) {
      CHECK((do_stayers_shrink
                 ? std::ranges::includes(before[i].partitions, members[i].partitions)
                 : std::ranges::includes(members[i].partitions, before[i].partitions)));
    }
    return least;
  };
  while (members.size() < 25) {
    members.push_back(to_all(topics));
    const size_t least = check_change(members.size() - 1, true);
    CHECK(members.back().partitions.size() == least);
  }
  while (members.size() > 1) {
    members.erase(members.begin());
    check_change(members.size(), false);
  }
}

TEST_CASE(
    "with unequal subscriptions no move would make it more even, and a second run moves none") {
  for (unsigned seed = 0; seed < 50; ++seed) {
    INFO("seed ", seed);
    std::mt19937 random(seed);
    const Assignable topics = topics_of({9, 1, 14, 5});
    std::vector<Subscriber> members(2 + random() % 8, to_all(topics));
    for (size_t i = 1; i < members.size(); ++i) {
      Assignable some = topics;
      std::erase_if(some, [&](const auto&) { return random() % 2 == 0; });
      members[i] = to_all(some);
    }
    assign_uniformly(topics, members);
    const std::vector<Subscriber> first = members;
    assign_uniformly(topics, members);
    const std::vector<size_t> counts = loads(members);
    REQUIRE(holder_counts(members).size() == 29);
    REQUIRE(std::accumulate(counts.begin(), counts.end(), size_t{0}) == 29);
    for (size_t i = 0; i < members.size(); ++i) {
      REQUIRE(members[i].partitions == first[i].partitions);
      for (const Subscriber& taker : members) {
        const auto could_move = [&](const PartitionId& each) {
          return taker.topics->contains(each.topic);
        };
        REQUIRE((counts[i] <= taker.partitions.size() + 1 ||
                 std::ranges::none_of(members[i].partitions, could_move)));
      }
    }
  }
}

TEST_CASE("ranges give the first members the odd partitions, alike in topics of one size") {
  const Assignable topics = topics_of({5, 5});
  std::vector<Subscriber> members(3, to_all(topics));
  assign_ranges(topics, members);
  CHECK(loads(members) == std::vector<size_t>{4, 4, 2});
  CHECK(members[1].partitions == PartitionSet{{{1, 0}, 2}, {{1, 0}, 3}, {{1, 1}, 2}, {{1, 1}, 3}});
}

TEST_CASE("in a share group every member has a partition, and every partition a member") {
  const Assignable topics = topics_of({2, 1});
  for (std::vector<Subscriber> members; members.size() < 12;) {
    members.push_back(to_all(topics));
    assign_shares(topics, members);
    CHECK(std::ranges::min(loads(members)) >= 1);
    const auto counts = holder_counts(members);
    CHECK(counts.size() == 3);
    CHECK(counts.begin()->second == (std::ssize(members) + 2) / 3);
  }
}
