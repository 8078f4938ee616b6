#include "client/group/assignor.h"
#include "client/group/member_metadata.h"

#include <algorithm>
#include <doctest/doctest.h>
#include <random>

namespace beck::client {
namespace {

using Assignment = std::map<std::string, PartitionSet>;

/// "a: t-0 t-1; b: t-2"
std::string show(const Assignment& assignment) {
  std::string text;
  for (const auto& [member, partitions] : assignment) {
    text += (text.empty() ? "" : "; ") + member + ':';
    for (const TopicPartition& partition : partitions) {
      text += ' ' + to_string(partition);
    }
  }
  return text;
}

TEST_CASE("range gives runs of each topic, the longer ones to the first members") {
  CHECK(show(assign(Assignor::range, {{"b", {}, {"t", "u"}}, {"a", {}, {"t", "u", "missing"}}},
                    {{"t", 3}, {"u", 1}, {"other", 2}})) == "a: t-0 t-1 u-0; b: t-2");
}

TEST_CASE("static members come first, in the order of their instance ids") {
  CHECK(show(assign(Assignor::range, {{"a", {}, {"t"}}, {"b", "2", {"t"}}, {"c", "1", {"t"}}},
                    {{"t", 3}})) == "a: t-2; b: t-1; c: t-0");
}

TEST_CASE("round robin passes over members that do not want a topic") {
  CHECK(show(assign(Assignor::round_robin,
                    {{"a", {}, {"t"}}, {"b", {}, {"t", "u"}}, {"c", {}, {"t", "u", "v"}}},
                    {{"t", 1}, {"u", 2}, {"v", 3}})) == "a: t-0; b: u-0; c: u-1 v-0 v-1 v-2");
}

TEST_CASE("sticky evens out members with different topics") {
  CHECK(show(assign(Assignor::sticky,
                    {{"a", {}, {"t"}}, {"b", {}, {"t", "u"}}, {"c", {}, {"t", "u", "v"}}},
                    {{"t", 1}, {"u", 2}, {"v", 3}})) == "a: t-0; b: u-0 u-1; c: v-0 v-1 v-2");
}

TEST_CASE("of two claims the later wins, and a tie leaves a cooperative round with no owner") {
  std::vector<MemberSubscription> members = {{"a", {}, {"t"}, {{"t", 0}}, 4},
                                             {"b", {}, {"t"}, {{"t", 0}}, 5}};
  CHECK(show(assign(Assignor::cooperative_sticky, members, {{"t", 2}})) == "a: t-1; b: t-0");
  members[0].generation = 5;
  CHECK(show(assign(Assignor::cooperative_sticky, members, {{"t", 1}})) == "a:; b:");
}

/// Runs one cooperative round, checks that nothing changed hands in it, and counts what was lost.
size_t cooperative_round(std::vector<MemberSubscription>& members, const PartitionCounts& counts) {
  Assignment next = assign(Assignor::cooperative_sticky, members, counts);
  size_t lost = 0;
  for (const MemberSubscription& member : members) {
    for (const TopicPartition& partition : member.owned) {
      const auto owners = std::ranges::count_if(
          next, [&](const auto& share) { return share.second.contains(partition); });
      REQUIRE(owners == (next[member.member_id].contains(partition) ? 1 : 0));
      lost += 1 - owners;
    }
  }
  for (MemberSubscription& member : members) {
    member.owned = next[member.member_id];
  }
  return lost;
}

TEST_CASE("as members come and go, two cooperative rounds even the load and move the least") {
  for (unsigned seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const PartitionCounts counts = {{"t", 1 + random() % 12}, {"u", 1 + random() % 12}};
    const size_t total = counts.at("t") + counts.at("u");
    std::vector<MemberSubscription> members;
    for (int change = 0; change < 12; ++change) {
      const bool is_leaving = members.size() > 1 && random() % 3 == 0;
      if (is_leaving) {
        members.erase(members.begin() + static_cast<ptrdiff_t>(random() % members.size()));
      } else {
        members.push_back({std::to_string(random()), {}, {"t", "u"}});
      }
      const size_t fair = total / members.size();
      REQUIRE(cooperative_round(members, counts) == (is_leaving || change == 0 ? 0 : fair));
      REQUIRE(cooperative_round(members, counts) == 0);
      size_t assigned = 0;
      for (const MemberSubscription& member : members) {
        REQUIRE(member.owned.size() - fair <= 1);
        assigned += member.owned.size();
      }
      REQUIRE(assigned == total);
    }
  }
}

TEST_CASE("the eager sticky assignor's claim travels as user data in Java's layout") {
  using namespace std::string_literals;
  const Bytes metadata =
      *encode_subscription(Assignor::sticky, {.topics = {"t"}, .generation = 9}, {{"t", 2}});
  CHECK(metadata.find("\0\0\0\1\0\1t\0\0\0\1\0\0\0\2\0\0\0\x09"s) != metadata.npos);
  CHECK(decode_subscription(Assignor::sticky, metadata)->owned == PartitionSet{{"t", 2}});
  CHECK_FALSE(decode_subscription(Assignor::range, "\0\0\0"s));
}

} // namespace
} // namespace beck::client
