#include "client/group/assignor.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace beck::client {
namespace {

struct AssignorNames {
  std::string_view protocol;
  std::string_view java_class;
};
constexpr AssignorNames assignor_names[] = {
    {"range", "org.apache.kafka.clients.consumer.RangeAssignor"},
    {"roundrobin", "org.apache.kafka.clients.consumer.RoundRobinAssignor"},
    {"sticky", "org.apache.kafka.clients.consumer.StickyAssignor"},
    {"cooperative-sticky", "org.apache.kafka.clients.consumer.CooperativeStickyAssignor"},
};

using Members = std::vector<MemberSubscription>;
/// The partitions of each member, by its index.
using Shares = std::vector<std::vector<TopicPartition>>;

struct Topic {
  std::string name;
  int32_t partition_count = 0;
  /// Indexes of members, ascending and not empty.
  std::vector<size_t> subscribers;
};

std::vector<Topic> subscribed_topics(const Members& members, const PartitionCounts& counts) {
  std::vector<Topic> topics;
  for (const auto& [name, count] : counts) {
    Topic topic{name, count};
    for (size_t member = 0; member < members.size(); ++member) {
      if (members[member].topics.contains(name)) {
        topic.subscribers.push_back(member);
      }
    }
    if (!topic.subscribers.empty()) {
      topics.push_back(std::move(topic));
    }
  }
  return topics;
}

void assign_ranges(const std::vector<Topic>& topics, Shares& shares) {
  for (const Topic& topic : topics) {
    int32_t next = 0;
    auto members_left = static_cast<int32_t>(topic.subscribers.size());
    for (const size_t member : topic.subscribers) {
      const int32_t end = next + (topic.partition_count - next + members_left - 1) / members_left;
      for (--members_left; next < end; ++next) {
        shares[member].push_back({topic.name, next});
      }
    }
  }
}

void assign_in_turn(const std::vector<Topic>& topics, Shares& shares) {
  size_t turn = 0;
  for (const Topic& topic : topics) {
    for (int32_t partition = 0; partition < topic.partition_count; ++partition) {
      const auto next = std::ranges::lower_bound(topic.subscribers, turn);
      const size_t member = next == topic.subscribers.end() ? topic.subscribers.front() : *next;
      shares[member].push_back({topic.name, partition});
      turn = member + 1;
    }
  }
}

/// Who has the best claim to each claimed partition. A tie leaves it with nobody.
using Owners = std::map<TopicPartition, std::optional<size_t>>;

Owners owners_of(const Members& members) {
  Owners owners;
  std::map<TopicPartition, int32_t> generations;
  for (size_t member = 0; member < members.size(); ++member) {
    const int32_t generation = members[member].generation;
    for (const TopicPartition& partition : members[member].owned) {
      const auto [best, is_first] = generations.try_emplace(partition, generation);
      if (is_first || generation > best->second) {
        best->second = generation;
        owners[partition] = member;
      } else if (generation == best->second) {
        owners[partition].reset();
      }
    }
  }
  return owners;
}

size_t least_loaded(const Topic& topic, const Shares& shares) {
  return std::ranges::min(topic.subscribers, {}, [&](size_t each) { return shares[each].size(); });
}

/// Moves one partition to a member that has at least two fewer, taking from the fullest that can
/// give, and from the end of its share, where the partitions that it did not own are.
bool move_one(const std::vector<Topic>& topics, Shares& shares) {
  std::map<std::string_view, size_t> takers;
  for (const Topic& topic : topics) {
    takers[topic.name] = least_loaded(topic, shares);
  }
  std::vector<size_t> givers(shares.size());
  std::iota(givers.begin(), givers.end(), 0);
  std::ranges::stable_sort(givers, std::greater(),
                           [&](size_t each) { return shares[each].size(); });
  for (const size_t giver : givers) {
    auto& share = shares[giver];
    for (auto partition = share.rbegin(); partition != share.rend(); ++partition) {
      auto& other = shares[takers[partition->topic]];
      if (other.size() + 1 < share.size()) {
        other.push_back(std::move(*partition));
        share.erase(std::next(partition).base());
        return true;
      }
    }
  }
  return false;
}

void assign_stickily(std::vector<Topic> topics, const Members& members, const Owners& owners,
                     Shares& shares) {
  // Topics that few can take go first, and the others then even out the load.
  std::ranges::stable_sort(topics, {}, [](const Topic& topic) { return topic.subscribers.size(); });
  std::vector<std::pair<const Topic*, int32_t>> unowned;
  for (const Topic& topic : topics) {
    for (int32_t partition = 0; partition < topic.partition_count; ++partition) {
      const auto owner = owners.find({topic.name, partition});
      if (owner != owners.end() && owner->second &&
          members[*owner->second].topics.contains(topic.name)) {
        shares[*owner->second].push_back(owner->first);
      } else {
        unowned.emplace_back(&topic, partition);
      }
    }
  }
  for (const auto& [topic, partition] : unowned) {
    shares[least_loaded(*topic, shares)].push_back({topic->name, partition});
  }
  while (move_one(topics, shares)) {
  }
}

void withhold_moving_partitions(const Owners& owners, Shares& shares) {
  for (size_t member = 0; member < shares.size(); ++member) {
    std::erase_if(shares[member], [&](const TopicPartition& partition) {
      const auto owner = owners.find(partition);
      return owner != owners.end() && owner->second != member;
    });
  }
}

} // namespace

std::string_view name_of(Assignor assignor) {
  return assignor_names[static_cast<size_t>(assignor)].protocol;
}

std::optional<Assignor> assignor_named(std::string_view name) {
  for (size_t i = 0; i < std::size(assignor_names); ++i) {
    if (name == assignor_names[i].protocol || name == assignor_names[i].java_class) {
      return static_cast<Assignor>(i);
    }
  }
  return std::nullopt;
}

std::map<std::string, PartitionSet>
assign(Assignor assignor, std::vector<MemberSubscription> members, const PartitionCounts& counts) {
  // A static member keeps its place in the order, and so its partitions, when its id changes.
  std::ranges::sort(members, {}, [](const MemberSubscription& member) {
    return std::pair<bool, std::string_view>(
        !member.instance_id, member.instance_id ? *member.instance_id : member.member_id);
  });
  const std::vector<Topic> topics = subscribed_topics(members, counts);
  Shares shares(members.size());
  if (assignor == Assignor::range) {
    assign_ranges(topics, shares);
  } else if (assignor == Assignor::round_robin) {
    assign_in_turn(topics, shares);
  } else {
    const Owners owners = owners_of(members);
    assign_stickily(topics, members, owners, shares);
    if (assignor == Assignor::cooperative_sticky) {
      withhold_moving_partitions(owners, shares);
    }
  }
  std::map<std::string, PartitionSet> assignment;
  for (size_t member = 0; member < members.size(); ++member) {
    assignment[members[member].member_id] = {shares[member].begin(), shares[member].end()};
  }
  return assignment;
}

} // namespace beck::client
