#pragma once

#include "client/consumer/fetch_queue.h"

namespace beck::pipeline {

/// A view of a record that has been copied into one run of bytes, to be kept in memory or in a
/// temporary file. It holds a pointer to its partition's name, and so is only for this process.
class PackedRecord {
public:
  /// `partition` outlives every use of the result.
  static void append(Buffer& out, const client::ConsumedRecord& record,
                     const TopicPartition* partition);

  /// How many bytes it takes to know size().
  static constexpr size_t size_bytes = sizeof(uint32_t);

  explicit PackedRecord(const char* start) : start_(start) {}

  size_t size() const { return field<uint32_t>(offsetof(Head, size)); }
  ByteView bytes() const { return {start_, size()}; }
  const TopicPartition& partition() const {
    return *field<const TopicPartition*>(offsetof(Head, partition));
  }
  Offset offset() const { return Offset(field<int64_t>(offsetof(Head, offset))); }
  int64_t timestamp() const { return field<int64_t>(offsetof(Head, timestamp)); }
  /// Empty if it is null.
  ByteView key() const {
    return {start_ + sizeof(Head),
            static_cast<size_t>(std::max(field<int32_t>(offsetof(Head, key_size)), 0))};
  }
  /// Its views point into these bytes.
  client::ConsumedRecord unpack() const;

private:
  /// The key, the value and the headers follow.
  struct Head {
    uint32_t size;
    int32_t sequence;
    const TopicPartition* partition;
    int64_t offset;
    int64_t timestamp;
    int64_t producer_id;
    /// -1 for null.
    int32_t key_size;
    int32_t value_size;
    int32_t header_count;
    int16_t producer_epoch;
    bool has_log_append_time : 1;
    bool has_timestamp : 1;
    bool is_transactional : 1;
  };

  template <class T> T field(size_t position) const {
    T value;
    std::memcpy(static_cast<void*>(&value), start_ + position, sizeof(T));
    return value;
  }

  const char* start_;
};

} // namespace beck::pipeline
