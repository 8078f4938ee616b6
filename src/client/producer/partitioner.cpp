#include "client/producer/partitioner.h"

namespace beck::client {
namespace {

/// Java's default batch size, after which its producer moves on.
constexpr int32_t max_sticky_bytes = 16 * kibibyte;

uint32_t load_little_endian(ByteView bytes) {
  uint32_t word = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    word |= uint32_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
  }
  return word;
}

} // namespace

int32_t murmur2(ByteView key) {
  constexpr uint32_t seed = 0x9747b28c;
  constexpr uint32_t multiplier = 0x5bd1e995;
  uint32_t hash = seed ^ static_cast<uint32_t>(key.size());
  for (; key.size() >= 4; key.remove_prefix(4)) {
    const uint32_t word = __builtin_bswap32(load_big_endian<uint32_t>(key.data())) * multiplier;
    hash = (hash * multiplier) ^ ((word ^ (word >> 24)) * multiplier);
  }
  if (!key.empty()) {
    hash = (hash ^ load_little_endian(key)) * multiplier;
  }
  hash = (hash ^ (hash >> 13)) * multiplier;
  return static_cast<int32_t>(hash ^ (hash >> 15));
}

int32_t Partitioner::choose(std::optional<ByteView> key, size_t record_bytes,
                            std::span<const PartitionLeader> partitions) {
  const auto count = static_cast<uint32_t>(partitions.size());
  if (key && !settings_.ignores_keys && !settings_.is_round_robin) {
    return (murmur2(*key) & INT32_MAX) % static_cast<int32_t>(count);
  }
  if (settings_.is_round_robin ||
      bytes_this_turn_ >= std::min(settings_.batch_size, max_sticky_bytes)) {
    bytes_this_turn_ = 0;
    ++turn_;
  }
  turn_ %= count;
  for (uint32_t skipped = 0; skipped < count && !partitions[turn_].id.is_set(); ++skipped) {
    turn_ = (turn_ + 1) % count;
  }
  bytes_this_turn_ += static_cast<int64_t>(record_bytes);
  return static_cast<int32_t>(turn_);
}

} // namespace beck::client
