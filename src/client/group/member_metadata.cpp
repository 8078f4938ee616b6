#include "client/group/member_metadata.h"

#include "protocol/api/consumer_protocol.h"
#include "protocol/codec.h"

namespace beck::client {
namespace {

using protocol::ConsumerProtocolAssignment;
using protocol::ConsumerProtocolSubscription;

template <class Entry> std::vector<Entry> by_topic(const PartitionSet& partitions) {
  std::vector<Entry> entries;
  for (const auto& [topic, partition] : partitions) {
    if (entries.empty() || entries.back().topic != topic) {
      entries.push_back({topic});
    }
    entries.back().partitions.push_back(partition);
  }
  return entries;
}

template <class Entry> PartitionSet flattened(const std::vector<Entry>& entries) {
  PartitionSet partitions;
  for (const Entry& entry : entries) {
    for (const int32_t partition : entry.partitions) {
      partitions.insert({entry.topic, partition});
    }
  }
  return partitions;
}

// The sticky assignor's user data is an array of topics with their partitions, then a generation.
// That is an assignment of version 0 with the generation in place of its own user data's length.
constexpr size_t generation_bytes = sizeof(int32_t);

Result<Bytes> encode_sticky_data(const PartitionSet& partitions, int32_t generation) {
  const ConsumerProtocolAssignment message{
      by_topic<ConsumerProtocolAssignment::TopicPartition>(partitions)};
  BECK_ASSIGN(Bytes bytes, protocol::encode(message, 0));
  store_big_endian(&bytes[bytes.size() - generation_bytes], generation);
  return bytes;
}

/// Data that cannot be read is no claim.
void decode_sticky_data(ByteView data, MemberSubscription& member) {
  ByteReader in(data);
  PartitionSet partitions;
  for (auto topics = in.read<int32_t>(); topics > 0 && !in.failed(); --topics) {
    const std::string topic(in.read_bytes(in.read<uint16_t>()));
    for (auto count = in.read<int32_t>(); count > 0 && !in.failed(); --count) {
      partitions.insert({topic, in.read<int32_t>()});
    }
  }
  if (!in.failed()) {
    member.owned = std::move(partitions);
    member.generation = in.remaining() >= generation_bytes ? in.read<int32_t>() : -1;
  }
}

} // namespace

Result<Bytes> encode_subscription(Assignor assignor, const MemberSubscription& self,
                                  const PartitionSet& previous) {
  ConsumerProtocolSubscription message{
      .topics = {self.topics.begin(), self.topics.end()},
      .owned_partitions = by_topic<ConsumerProtocolSubscription::TopicPartition>(self.owned),
      .generation_id = self.generation};
  if (assignor == Assignor::sticky && !previous.empty()) {
    BECK_ASSIGN(message.user_data, encode_sticky_data(previous, self.generation));
  } else if (assignor == Assignor::cooperative_sticky) {
    append_big_endian(message.user_data.emplace(), self.generation);
  }
  return protocol::encode_versioned(message, ConsumerProtocolSubscription::schema.newest);
}

Result<MemberSubscription> decode_subscription(Assignor assignor, ByteView metadata) {
  BECK_ASSIGN(const auto message,
              protocol::decode_versioned<ConsumerProtocolSubscription>(metadata));
  MemberSubscription member{.topics = {message.topics.begin(), message.topics.end()},
                            .owned = flattened(message.owned_partitions),
                            .generation = message.generation_id};
  const Bytes data = message.user_data.value_or("");
  if (assignor == Assignor::sticky) {
    decode_sticky_data(data, member);
  } else if (assignor == Assignor::cooperative_sticky && member.generation < 0 &&
             data.size() >= generation_bytes) {
    // Older members give it only here: Java's alone, and librdkafka's after the sticky data.
    member.generation = load_big_endian<int32_t>(&data[data.size() - generation_bytes]);
  }
  return member;
}

Result<Bytes> encode_assignment(const PartitionSet& partitions) {
  return protocol::encode_versioned(
      ConsumerProtocolAssignment{by_topic<ConsumerProtocolAssignment::TopicPartition>(partitions)},
      ConsumerProtocolAssignment::schema.newest);
}

Result<PartitionSet> decode_assignment(ByteView assignment) {
  if (assignment.empty()) {
    return PartitionSet();
  }
  BECK_ASSIGN(const auto message,
              protocol::decode_versioned<ConsumerProtocolAssignment>(assignment));
  return flattened(message.assigned_partitions);
}

} // namespace beck::client
