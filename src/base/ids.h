#pragma once

#include <compare>
#include <cstdint>
#include <fmt/format.h>
#include <string>

namespace beck {

/// An integer that mixes with no other kind. Kafka writes "none" as -1, which is the default.
template <class Tag, class Integer> struct Id {
  Integer value = -1;

  constexpr Id() = default;
  constexpr explicit Id(Integer number) : value(number) {}

  constexpr bool is_set() const { return value >= 0; }
  constexpr Id next() const { return Id(static_cast<Integer>(value + 1)); }
  auto operator<=>(const Id&) const = default;
};

using Offset = Id<struct OffsetTag, int64_t>;
using LeaderEpoch = Id<struct LeaderEpochTag, int32_t>;
using NodeId = Id<struct NodeIdTag, int32_t>;
using BrokerEpoch = Id<struct BrokerEpochTag, int64_t>;
using ProducerId = Id<struct ProducerIdTag, int64_t>;
using ProducerEpoch = Id<struct ProducerEpochTag, int16_t>;

// Offsets come from files and peers, so their arithmetic wraps as Java's does.
constexpr Offset operator+(Offset offset, int64_t count) {
  return Offset(static_cast<int64_t>(static_cast<uint64_t>(offset.value) + count));
}
constexpr Offset operator-(Offset offset, int64_t count) {
  return Offset(static_cast<int64_t>(static_cast<uint64_t>(offset.value) - count));
}
constexpr int64_t operator-(Offset left, Offset right) {
  return (left - right.value).value;
}

struct TopicPartition {
  std::string topic;
  int32_t partition = 0;

  auto operator<=>(const TopicPartition&) const = default;
};

/// "orders-2": Kafka's spelling in messages and in directory names.
inline std::string to_string(const TopicPartition& name) {
  return name.topic + '-' + std::to_string(name.partition);
}

} // namespace beck

template <class Tag, class Integer>
struct fmt::formatter<beck::Id<Tag, Integer>> : fmt::formatter<int64_t> {
  auto format(beck::Id<Tag, Integer> id, fmt::format_context& context) const {
    return fmt::formatter<int64_t>::format(id.value, context);
  }
};

template <> struct fmt::formatter<beck::TopicPartition> : fmt::formatter<std::string_view> {
  auto format(const beck::TopicPartition& name, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(beck::to_string(name), context);
  }
};
