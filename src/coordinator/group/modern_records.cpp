#include "coordinator/group/modern_records.h"

#include "coordinator/record_codec.h"

namespace beck::coordinator {

using namespace protocol;

namespace {

using StoredAssignment = ConsumerGroupCurrentMemberAssignmentValue;
using StoredTopics = ShareGroupStatePartitionMetadataValue;

template <class To> To collect(const auto& from) {
  return To(from.begin(), from.end());
}

std::vector<StoredAssignment::TopicPartitions>
with_epochs(const CurrentAssignment::Units& partitions) {
  std::vector<StoredAssignment::TopicPartitions> topics;
  for (const auto& [partition, epoch] : partitions) {
    if (topics.empty() || topics.back().topic_id != partition.topic) {
      topics.push_back({partition.topic, {}, std::vector<int32_t>()});
    }
    topics.back().partitions.push_back(partition.index);
    topics.back().assignment_epochs->push_back(epoch);
  }
  return topics;
}

/// Records from before KIP-1251 have only the member's epoch.
CurrentAssignment::Units with_epochs(const std::vector<StoredAssignment::TopicPartitions>& topics,
                                     int32_t member_epoch) {
  CurrentAssignment::Units partitions;
  for (const auto& [id, indexes, epochs] : topics) {
    const bool has_epochs = epochs && epochs->size() == indexes.size();
    for (size_t i = 0; i < indexes.size(); ++i) {
      partitions[{id, indexes[i]}] = has_epochs ? (*epochs)[i] : std::max(member_epoch, 0);
    }
  }
  return partitions;
}

/// One kind of record: `store` makes Kafka's value of a part, and `load` the reverse.
template <GroupKind Kind, class KeyMessage, class ValueMessage, class PartType> struct Form {
  using Key = KeyMessage;
  using Value = ValueMessage;
  using Part = PartType;
  static constexpr GroupKind kind = Kind;
};

template <GroupKind Kind, class Key, class Value>
struct EpochForm : Form<Kind, Key, Value, GroupEpoch> {
  static Value store(const GroupEpoch& part) { return {part.epoch, part.topics_hash}; }
  static GroupEpoch load(const Value& value) { return {value.epoch, value.metadata_hash}; }
};

template <GroupKind Kind, class Key, class Value>
struct TargetEpochForm : Form<Kind, Key, Value, TargetEpoch> {
  static Value store(const TargetEpoch& part) { return {{part.epoch, part.assigned_at_ms}}; }
  static TargetEpoch load(const Value& value) {
    return {value.assignment_epoch, value.assignment_timestamp};
  }
};

template <GroupKind Kind, class Key, class Value>
struct TargetForm : Form<Kind, Key, Value, PartitionSet> {
  static Value store(const PartitionSet& part) { return {{by_topic(part)}}; }
  static PartitionSet load(const Value& value) { return to_set(value.topic_partitions); }
};

using enum GroupKind;

struct ConsumerProfileForm : Form<consumer, ConsumerGroupMemberMetadataKey,
                                  ConsumerGroupMemberMetadataValue, MemberMetadata> {
  static Value store(const MemberMetadata& part) {
    return {part.instance_id,
            part.rack_id,
            part.client_id,
            part.client_host,
            collect<std::vector<std::string>>(part.topics),
            part.pattern,
            part.rebalance_timeout_ms,
            part.assignor,
            part.classic};
  }
  static MemberMetadata load(const Value& value) {
    return {value.instance_id,
            value.rack_id,
            value.client_id,
            value.client_host,
            collect<std::set<std::string>>(value.subscribed_topic_names),
            value.subscribed_topic_regex.value_or(""),
            value.rebalance_timeout_ms,
            value.server_assignor,
            value.classic_member_metadata};
  }
};

struct ShareProfileForm
    : Form<share, ShareGroupMemberMetadataKey, ShareGroupMemberMetadataValue, MemberMetadata> {
  static Value store(const MemberMetadata& part) {
    return {part.rack_id, part.client_id, part.client_host,
            collect<std::vector<std::string>>(part.topics)};
  }
  static MemberMetadata load(const Value& value) {
    return {std::nullopt, value.rack_id, value.client_id, value.client_host,
            collect<std::set<std::string>>(value.subscribed_topic_names)};
  }
};

struct ConsumerHoldingForm
    : Form<consumer, ConsumerGroupCurrentMemberAssignmentKey, StoredAssignment, CurrentAssignment> {
  static Value store(const CurrentAssignment& part) {
    return {part.epoch, part.previous_epoch, static_cast<int8_t>(part.state),
            with_epochs(part.assigned), with_epochs(part.revoking)};
  }
  static CurrentAssignment load(const Value& value) {
    return {value.member_epoch, value.previous_member_epoch,
            static_cast<CurrentAssignment::State>(value.state),
            with_epochs(value.assigned_partitions, value.member_epoch),
            with_epochs(value.partitions_pending_revocation, value.member_epoch)};
  }
};

struct ShareAssignmentForm : Form<share, ShareGroupCurrentMemberAssignmentKey,
                                  ShareGroupCurrentMemberAssignmentValue, CurrentAssignment> {
  static Value store(const CurrentAssignment& part) {
    return {part.epoch, part.previous_epoch, 0, by_topic(to_set(part.assigned))};
  }
  static CurrentAssignment load(const Value& value) {
    return {value.member_epoch, value.previous_member_epoch, CurrentAssignment::State::stable,
            at_epoch(to_set(value.assigned_partitions), 0)};
  }
};

struct PatternForm : Form<consumer, ConsumerGroupRegularExpressionKey,
                          ConsumerGroupRegularExpressionValue, PatternMatches> {
  static Value store(const PatternMatches& part) {
    return {collect<std::vector<std::string>>(part.topics), part.image_offset, part.matched_at_ms};
  }
  static PatternMatches load(const Value& value) {
    return {collect<std::set<std::string>>(value.topics), value.version, value.timestamp};
  }
};

struct TopicListForm : Form<consumer, ConsumerGroupPartitionMetadataKey,
                            ConsumerGroupPartitionMetadataValue, TopicList> {
  static Value store(const TopicList&) { return {}; }
  static TopicList load(const Value&) { return {}; }
};

struct SharedTopicsForm
    : Form<share, ShareGroupStatePartitionMetadataKey, StoredTopics, StatePartitionMetadata> {
  static Value store(const StatePartitionMetadata& part) {
    Value value;
    const auto copy = [](const StatePartitionMetadata::Topics& from, auto& to) {
      for (const auto& [id, topic] : from) {
        to.push_back({id, topic.name, collect<std::vector<int32_t>>(topic.partitions)});
      }
    };
    copy(part.initializing, value.initializing_topics);
    copy(part.initialized, value.initialized_topics);
    for (const auto& [id, topic] : part.deleting) {
      value.deleting_topics.push_back({id, topic.name});
    }
    return value;
  }
  static StatePartitionMetadata load(const Value& value) {
    StatePartitionMetadata part;
    const auto copy = [](const auto& from, StatePartitionMetadata::Topics& to) {
      for (const auto& [id, name, partitions] : from) {
        to[id] = {name, collect<std::set<int32_t>>(partitions)};
      }
    };
    copy(value.initializing_topics, part.initializing);
    copy(value.initialized_topics, part.initialized);
    for (const auto& [id, name] : value.deleting_topics) {
      part.deleting[id].name = name;
    }
    return part;
  }
};

/// Calls `visit(form)` for each.
void for_each_form(const auto& visit) {
  visit(EpochForm<consumer, ConsumerGroupMetadataKey, ConsumerGroupMetadataValue>());
  visit(EpochForm<share, ShareGroupMetadataKey, ShareGroupMetadataValue>());
  visit(TargetEpochForm<consumer, ConsumerGroupTargetAssignmentMetadataKey,
                        ConsumerGroupTargetAssignmentMetadataValue>());
  visit(TargetEpochForm<share, ShareGroupTargetAssignmentMetadataKey,
                        ShareGroupTargetAssignmentMetadataValue>());
  visit(TargetForm<consumer, ConsumerGroupTargetAssignmentMemberKey,
                   ConsumerGroupTargetAssignmentMemberValue>());
  visit(TargetForm<share, ShareGroupTargetAssignmentMemberKey,
                   ShareGroupTargetAssignmentMemberValue>());
  visit(ConsumerProfileForm());
  visit(ShareProfileForm());
  visit(ConsumerHoldingForm());
  visit(ShareAssignmentForm());
  visit(PatternForm());
  visit(TopicListForm());
  visit(SharedTopicsForm());
}

/// Null for a key that has only a group.
template <class Key> std::string* subject_in(Key& key) {
  if constexpr (std::derived_from<Key, MemberKey>) {
    return &key.member_id;
  } else if constexpr (std::derived_from<Key, GroupKey>) {
    return nullptr;
  } else {
    return &key.regular_expression;
  }
}

template <class F>
Result<std::optional<ModernChange>> decode_as(ByteView key_bytes,
                                              std::optional<ByteView> value_bytes) {
  BECK_ASSIGN(auto key, decode<typename F::Key>(key_bytes, 0));
  BECK_ASSIGN(const auto value, decode_value<typename F::Value>(value_bytes));
  const std::string* subject = subject_in(key);
  return ModernChange{F::kind, key.group_id, subject != nullptr ? *subject : "",
                      value ? std::optional(F::load(*value)) : std::nullopt};
}

} // namespace

Record encode_change(const ModernChange& change) {
  Record record;
  for_each_form([&]<class F>(F) {
    const auto* part = std::get_if<std::optional<typename F::Part>>(&change.value);
    if (part != nullptr && F::kind == change.kind) {
      typename F::Key key;
      key.group_id = change.group;
      if (std::string* subject = subject_in(key)) {
        *subject = change.subject;
      }
      record = encode_record(key, *part ? std::optional(F::store(**part)) : std::nullopt);
    }
  });
  BECK_INVARIANT(!record.key.empty());
  return record;
}

Result<std::optional<ModernChange>> decode_modern_change(ByteView key,
                                                         std::optional<ByteView> value) {
  ByteReader in(key);
  const auto type = in.read<int16_t>();
  Result<std::optional<ModernChange>> change = std::nullopt;
  for_each_form([&]<class F>(F) {
    if (F::Key::schema.key == type) {
      change = decode_as<F>(in.rest(), value);
    }
  });
  return change;
}

std::vector<PartitionsOfTopic> by_topic(const PartitionSet& partitions) {
  std::vector<PartitionsOfTopic> topics;
  for (const PartitionId& partition : partitions) {
    if (topics.empty() || topics.back().topic_id != partition.topic) {
      topics.push_back({partition.topic});
    }
    topics.back().partitions.push_back(partition.index);
  }
  return topics;
}

PartitionSet to_set(const std::vector<PartitionsOfTopic>& topics) {
  PartitionSet partitions;
  for (const auto& [id, indexes] : topics) {
    for (const int32_t index : indexes) {
      partitions.insert({id, index});
    }
  }
  return partitions;
}

CurrentAssignment::Units at_epoch(const PartitionSet& partitions, int32_t epoch) {
  CurrentAssignment::Units all;
  for (const PartitionId& partition : partitions) {
    all.emplace_hint(all.end(), partition, epoch);
  }
  return all;
}

} // namespace beck::coordinator
