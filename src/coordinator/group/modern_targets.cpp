#include "base/siphash.h"
#include "coordinator/group/modern_group.h"

#include <algorithm>
#include <re2/re2.h>

// From a group's subscriptions and the cluster's topics to each member's target.

namespace beck::coordinator {

Status check_pattern(const std::string& pattern) {
  const RE2 compiled(pattern, RE2::Quiet);
  constexpr size_t max_quoted = 500;
  return compiled.ok() ? Status()
                       : failure(ErrorCode::invalid_regular_expression,
                                 "the pattern of topics is not valid: {}",
                                 compiled.error().substr(0, max_quoted));
}

Status check_topic_names(const std::optional<std::vector<std::string>>& names) {
  if (!names) {
    return {};
  }
  constexpr size_t length_bytes = 2;
  size_t bytes = 0;
  for (const std::string& name : *names) {
    bytes += length_bytes + name.size();
  }
  return bytes <= max_atomic_bytes
             ? Status()
             : failure(ErrorCode::invalid_request,
                       "the names of the subscribed topics take {} bytes, and the limit is {}",
                       bytes, max_atomic_bytes);
}

protocol::ConsumerGroupDescribeResponse::Assignment
with_names(const PartitionSet& partitions, const metadata::ClusterImage& image) {
  protocol::ConsumerGroupDescribeResponse::Assignment assignment;
  for (auto& [id, indexes] : by_topic(partitions)) {
    if (const std::string* name = image.topic_names.find(id)) {
      assignment.topic_partitions.push_back({id, *name, std::move(indexes)});
    }
  }
  return assignment;
}

std::set<std::string> ModernGroup::subscribed_topics() const {
  std::set<std::string> names;
  for (const auto& [name, count] : topic_counts_) {
    names.insert(names.end(), name);
  }
  for (const auto& [pattern, matches] : matches_) {
    names.insert(matches.topics.begin(), matches.topics.end());
  }
  return names;
}

std::set<Uuid> ModernGroup::topics_of(const Member& member,
                                      const metadata::ClusterImage& image) const {
  std::set<Uuid> ids;
  const auto add = [&](const std::set<std::string>& names) {
    for (const std::string& name : names) {
      if (const metadata::Topic* topic = image.topics.find(name)) {
        ids.insert(topic->id);
      }
    }
  };
  add(member.profile.topics);
  if (const auto found = matches_.find(member.profile.pattern); found != matches_.end()) {
    add(found->second.topics);
  }
  return ids;
}

PartitionSet ModernGroup::effective_target_of(const Member& member,
                                              const metadata::ClusterImage& image) const {
  const std::set<Uuid> topics = topics_of(member, image);
  PartitionSet goal = member.target;
  std::erase_if(goal, [&](const PartitionId& each) { return !topics.contains(each.topic); });
  return goal;
}

int64_t ModernGroup::hash_topics(const metadata::ClusterImage& image) const {
  Bytes facts;
  for (const std::string& name : subscribed_topics()) {
    if (const metadata::Topic* topic = image.topics.find(name)) {
      for (const uint64_t fact :
           {topic->id.high, topic->id.low, topic->partitions.size(), assignable(*topic).size()}) {
        append_big_endian(facts, fact);
      }
    }
  }
  // Kafka hashes differently, which costs a group one epoch when it moves.
  return facts.empty() ? 0 : static_cast<int64_t>(siphash({}, facts)[0]);
}

bool ModernGroup::match_patterns(Effects& effects) {
  const metadata::ClusterImage& image = effects.cluster->image();
  for (auto each = matches_.begin(); each != matches_.end();) {
    if (const std::string& pattern = (each++)->first; !pattern_counts_.contains(pattern)) {
      erase<PatternMatches>(pattern, effects);
    }
  }
  bool has_changed = false;
  for (const auto& [pattern, count] : pattern_counts_) {
    const auto before = matches_.find(pattern);
    if (before != matches_.end() && (seen_image_ == image.end_offset || !matcher_)) {
      continue;
    }
    const RE2 compiled(pattern, RE2::Quiet);
    PatternMatches matches{{}, (image.end_offset - 1).value, effects.wall_ms};
    image.topics.for_each([&](const std::string& name, const auto&) {
      if (RE2::FullMatch(name, compiled) && matcher_ &&
          matcher_->allows(security::Operation::describe, security::ResourceType::topic, name)) {
        matches.topics.insert(name);
      }
    });
    if (before == matches_.end() || before->second.topics != matches.topics) {
      write(pattern, std::move(matches), effects);
      has_changed = true;
    }
  }
  return has_changed;
}

void ModernGroup::match_as(const RequestOrigin& sender) {
  if (!std::exchange(matcher_, sender.access)) {
    seen_image_ = Offset();
  }
}

void ModernGroup::raise_epoch(bool is_due, Effects& effects) {
  const metadata::ClusterImage& image = effects.cluster->image();
  if (!is_due && seen_image_ == image.end_offset) {
    return;
  }
  is_due |= match_patterns(effects);
  seen_image_ = image.end_offset;
  if (const int64_t hash = hash_topics(image); is_due || hash != epoch_.topics_hash) {
    write("", GroupEpoch{epoch_.epoch + 1, hash}, effects);
  }
}

void ModernGroup::assign_if_due(Effects& effects) {
  if (target_epoch_.epoch >= epoch_.epoch) {
    return;
  }
  int64_t partition_count = 0;
  for (const auto& [id, member] : members_) {
    partition_count += std::ssize(member.target);
  }
  if (is_resting(partition_count, effects)) {
    return;
  }
  // Static members come first, by instance, so that ranges stay put when they restart.
  std::vector<const Members::value_type*> order;
  order.reserve(members_.size());
  for (const auto& member : members_) {
    order.push_back(&member);
  }
  std::ranges::stable_sort(order, {}, [](const auto* member) {
    const auto& instance_id = member->second.profile.instance_id;
    return std::pair(!instance_id, instance_id ? std::string_view(*instance_id) : "");
  });

  const metadata::ClusterImage& image = effects.cluster->image();
  Assignable topics;
  std::vector<Subscriber> subscribers;
  std::shared_ptr<const std::set<Uuid>> subscribed;
  const Member* previous = nullptr;
  for (const auto* entry : order) {
    const Member& member = entry->second;
    if (previous == nullptr || member.profile.pattern != previous->profile.pattern ||
        member.profile.topics != previous->profile.topics) {
      subscribed = std::make_shared<std::set<Uuid>>(topics_of(member, image));
      for (const Uuid id : *subscribed) {
        if (!topics.contains(id)) {
          topics[id] = assignable(*image.find_topic(id));
        }
      }
    }
    subscribers.push_back({subscribed, member.target});
    previous = &member;
  }
  run_assignor(topics, subscribers, effects);
  for (size_t i = 0; i < order.size(); ++i) {
    // Kafka expects a record for every member, so a new one gets one even for no partitions.
    const auto& [id, member] = *order[i];
    if (subscribers[i].partitions != member.target ||
        (member.target.empty() && member.current.epoch == 0)) {
      write(id, std::move(subscribers[i].partitions), effects);
    }
  }
  write("", TargetEpoch{epoch_.epoch, effects.wall_ms}, effects);
}

} // namespace beck::coordinator
