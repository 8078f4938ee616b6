#pragma once

#include "base/bytes.h"
#include "base/ids.h"
#include "record/compression.h"

namespace beck::record {

/// Where each field of a batch's header is. Records follow it, compressed as one stream.
namespace layout {
constexpr size_t base_offset = 0;        // int64
constexpr size_t length = 8;             // int32, of all that follows it
constexpr size_t leader_epoch = 12;      // int32
constexpr size_t magic = 16;             // int8
constexpr size_t crc = 17;               // uint32, CRC-32C of all that follows it
constexpr size_t attributes = 21;        // int16
constexpr size_t last_offset_delta = 23; // int32
constexpr size_t base_timestamp = 27;    // int64
constexpr size_t max_timestamp = 35;     // int64
constexpr size_t producer_id = 43;       // int64
constexpr size_t producer_epoch = 51;    // int16
constexpr size_t base_sequence = 53;     // int32
constexpr size_t record_count = 57;      // int32
} // namespace layout

namespace attribute {
constexpr int16_t compression_mask = 0x07;
constexpr int16_t log_append_time = 0x08;
constexpr int16_t transactional = 0x10;
constexpr int16_t control = 0x20;
constexpr int16_t delete_horizon = 0x40;
} // namespace attribute

constexpr size_t header_bytes = 61;
/// The offset and length, which the length does not count.
constexpr size_t prefix_bytes = 12;
constexpr int8_t current_magic = 2;
constexpr int32_t no_sequence = -1;

/// Sequence numbers wrap from INT32_MAX to 0.
constexpr int32_t advance_sequence(int32_t sequence, int64_t count) {
  return static_cast<int32_t>((sequence + count) & INT32_MAX);
}

/// A view of a batch, or of just its header. The bytes must outlive it.
///
/// Magic 0 and 1 are the formats before Kafka 0.11. For those the accessors give what the format
/// has, and "none" for the rest; base_offset() is then the last offset.
class Batch {
public:
  /// `bytes` starts with a whole header, as measure_batch() establishes.
  explicit Batch(ByteView bytes) : bytes_(bytes) {}

  ByteView bytes() const { return bytes_; }
  /// Of the whole batch, even when the view holds only the header.
  int64_t size() const { return int64_t{at<int32_t>(layout::length)} + int64_t{prefix_bytes}; }
  int8_t magic() const { return at<int8_t>(layout::magic); }
  bool is_legacy() const { return magic() < current_magic; }

  Offset base_offset() const { return Offset(at<int64_t>(layout::base_offset)); }
  int32_t last_offset_delta() const { return modern<int32_t>(layout::last_offset_delta, 0); }
  Offset last_offset() const { return base_offset() + last_offset_delta(); }
  Offset next_offset() const { return last_offset() + 1; }
  int32_t record_count() const { return modern<int32_t>(layout::record_count, -1); }
  LeaderEpoch leader_epoch() const {
    return LeaderEpoch(modern<int32_t>(layout::leader_epoch, -1));
  }

  int16_t attributes() const {
    return is_legacy() ? static_cast<int16_t>(at<int8_t>(legacy_attributes) & 0x0f)
                       : at<int16_t>(layout::attributes);
  }
  Compression compression() const {
    return static_cast<Compression>(attributes() & attribute::compression_mask);
  }
  bool has_log_append_time() const { return (attributes() & attribute::log_append_time) != 0; }
  bool is_transactional() const { return (attributes() & attribute::transactional) != 0; }
  bool is_control() const { return (attributes() & attribute::control) != 0; }
  /// If so, base_timestamp() is the time after which compaction drops its tombstones (KIP-534).
  bool has_delete_horizon() const { return (attributes() & attribute::delete_horizon) != 0; }

  int64_t base_timestamp() const { return modern<int64_t>(layout::base_timestamp, -1); }
  int64_t max_timestamp() const {
    return magic() == 1 ? at<int64_t>(legacy_timestamp)
                        : modern<int64_t>(layout::max_timestamp, -1);
  }

  ProducerId producer_id() const { return ProducerId(modern<int64_t>(layout::producer_id, -1)); }
  ProducerEpoch producer_epoch() const {
    return ProducerEpoch(modern<int16_t>(layout::producer_epoch, -1));
  }
  int32_t base_sequence() const { return modern<int32_t>(layout::base_sequence, no_sequence); }
  int32_t last_sequence() const { return sequence_at(last_offset()); }

  int32_t sequence_at(Offset offset) const {
    return base_sequence() == no_sequence
               ? no_sequence
               : advance_sequence(base_sequence(), offset - base_offset());
  }

  uint32_t stored_crc() const { return at<uint32_t>(is_legacy() ? legacy_crc : layout::crc); }

  // These need the whole batch.
  bool has_valid_crc() const;
  ByteView payload() const { return bytes_.substr(header_bytes); }

private:
  static constexpr size_t legacy_crc = 12;
  static constexpr size_t legacy_attributes = 17;
  static constexpr size_t legacy_timestamp = 18;

  template <class T> T at(size_t position) const {
    return load_big_endian<T>(bytes_.data() + position);
  }
  template <class T> T modern(size_t position, T otherwise) const {
    return is_legacy() ? otherwise : at<T>(position);
  }

  ByteView bytes_;
};

/// The whole size of the batch that `bytes` starts, or 0 if there are too few bytes to tell.
/// Fails with CORRUPT_MESSAGE if the length or the magic is impossible.
Result<int64_t> measure_batch(ByteView bytes);

/// Removes the first batch from `bytes`. Gives nothing at the end or before a partial batch, with
/// which a fetch may end. The CRC is not checked.
Result<std::optional<Batch>> take_batch(ByteView& bytes);

/// Neither field is under the CRC.
void set_offset_and_epoch(MutableBytes batch, Offset base_offset, LeaderEpoch epoch);

/// Sets the length and the CRC, after any other change to a batch.
void seal_batch(MutableBytes batch);

/// Stamps a finished batch for an idempotent producer, and seals it again.
void set_producer(MutableBytes batch, ProducerId id, ProducerEpoch epoch, int32_t base_sequence);

/// Makes a stored batch one of no producer and no transaction, and adds `attributes`. It must be
/// sealed afterwards.
void clear_producer(MutableBytes batch, int16_t attributes = 0);

} // namespace beck::record
