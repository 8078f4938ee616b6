#include "coordinator/group/assignors.h"

#include <algorithm>

namespace beck::coordinator {

namespace {

/// Gives each partition to `copies[topic]` members, and evens out their loads.
class Balancer {
public:
  Balancer(std::span<Subscriber> members, std::map<Uuid, int64_t> copies)
      : members_(members), copies_(std::move(copies)) {}

  void run(const Assignable& topics) {
    std::map<PartitionId, int64_t> wanted;
    for (const auto& [id, indexes] : topics) {
      for (const int32_t index : indexes) {
        wanted[{id, index}] = copies_[id];
      }
    }
    keep_what_is_valid(wanted);
    for (auto& [partition, count] : wanted) {
      for (; count > 0; --count) {
        place(partition);
      }
    }
    while (even_out()) {
    }
  }

private:
  using Load = std::pair<size_t, size_t>;

  void keep_what_is_valid(std::map<PartitionId, int64_t>& wanted) {
    // If a partition has too many holders, those with the least keep it.
    std::set<Load> before;
    for (size_t member = 0; member < members_.size(); ++member) {
      before.insert(load_of(member));
    }
    for (const auto& [load, member] : before) {
      const std::set<Uuid>& subscribed = *members_[member].topics;
      std::erase_if(members_[member].partitions, [&](const PartitionId& partition) {
        const auto found = wanted.find(partition);
        if (found == wanted.end() || found->second == 0 || !subscribed.contains(partition.topic)) {
          return true;
        }
        --found->second;
        return false;
      });
      by_load_.insert(load_of(member));
    }
  }

  Load load_of(size_t member) const { return {members_[member].partitions.size(), member}; }

  bool can_take(size_t member, const PartitionId& partition) const {
    return members_[member].topics->contains(partition.topic) &&
           !members_[member].partitions.contains(partition);
  }

  void toggle(size_t member, PartitionId partition) {
    by_load_.erase(load_of(member));
    if (members_[member].partitions.erase(partition) == 0) {
      members_[member].partitions.insert(partition);
    }
    by_load_.insert(load_of(member));
  }

  void place(const PartitionId& partition) {
    const auto taker = std::ranges::find_if(
        by_load_, [&](const Load& each) { return can_take(each.second, partition); });
    BECK_INVARIANT(taker != by_load_.end());
    toggle(taker->second, partition);
  }

  /// Moves one partition to the emptiest member that has at least two fewer, and can take one.
  bool unload(size_t giver) {
    const PartitionSet& held = members_[giver].partitions;
    for (auto each = by_load_.begin(); each->first + 1 < held.size(); ++each) {
      const size_t taker = each->second;
      for (auto last = held.end(); last != held.begin();) {
        const PartitionId partition = *--last;
        if (can_take(taker, partition)) {
          toggle(giver, partition);
          toggle(taker, partition);
          return true;
        }
        last = members_[taker].topics->contains(partition.topic)
                   ? last
                   : held.lower_bound({partition.topic, 0});
      }
    }
    return false;
  }

  /// Always from the fullest member, so that with equal subscriptions no move is wasted.
  bool even_out() {
    bool has_moved = false;
    for (std::set<Load> givers = by_load_; !givers.empty();) {
      const size_t giver = givers.extract(std::prev(givers.end())).value().second;
      if (unload(giver)) {
        has_moved = true;
        givers.insert(load_of(giver));
      }
    }
    return has_moved;
  }

  std::span<Subscriber> members_;
  std::map<Uuid, int64_t> copies_;
  std::set<Load> by_load_;
};

int64_t subscriber_count(std::span<const Subscriber> members, Uuid topic) {
  return std::ranges::count_if(
      members, [&](const Subscriber& each) { return each.topics->contains(topic); });
}

} // namespace

void assign_uniformly(const Assignable& topics, std::span<Subscriber> members) {
  std::map<Uuid, int64_t> copies;
  for (const auto& [id, indexes] : topics) {
    copies[id] = 1;
  }
  Balancer(members, std::move(copies)).run(topics);
}

void assign_ranges(const Assignable& topics, std::span<Subscriber> members) {
  for (Subscriber& member : members) {
    member.partitions.clear();
  }
  for (const auto& [id, indexes] : topics) {
    int64_t takers = subscriber_count(members, id);
    int64_t next = 0;
    for (Subscriber& member : members) {
      if (member.topics->contains(id)) {
        const int64_t end = next + (std::ssize(indexes) - next + takers - 1) / takers;
        for (--takers; next < end; ++next) {
          member.partitions.insert({id, indexes[next]});
        }
      }
    }
  }
}

void assign_shares(const Assignable& topics, std::span<Subscriber> members) {
  // Topics that all members share count as one. Otherwise each must reach all of its subscribers.
  const bool are_alike = std::ranges::all_of(members, [&](const Subscriber& each) {
    return each.topics == members.front().topics || *each.topics == *members.front().topics;
  });
  int64_t total = 0;
  for (const auto& [id, indexes] : topics) {
    total += std::ssize(indexes);
  }
  std::map<Uuid, int64_t> copies;
  for (const auto& [id, indexes] : topics) {
    const int64_t count = std::max<int64_t>(are_alike ? total : std::ssize(indexes), 1);
    copies[id] = (subscriber_count(members, id) + count - 1) / count;
  }
  Balancer(members, std::move(copies)).run(topics);
}

} // namespace beck::coordinator
