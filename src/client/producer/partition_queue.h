#pragma once

#include "base/callback.h"
#include "client/producer/producer_settings.h"
#include "record/batch_builder.h"
#include "rpc/backoff.h"

#include <deque>
#include <set>

namespace beck::client {

/// Records that were not acknowledged and will not be tried again. After a timeout they may have
/// been written all the same.
struct Undelivered {
  TopicPartition partition;
  /// The caller's tag of the first.
  int64_t tag = 0;
  int32_t count = 0;
  Error error;
};

/// Records that the broker has acknowledged, and has given consecutive offsets.
struct Delivered {
  const TopicPartition& partition;
  /// Unset if the broker has only said that it has them already.
  Offset base_offset;
  std::span<const int64_t> tags;
};

using DeliveryObserver = Callback<void(const Delivered&)>;

/// One partition's records from append to acknowledgement: batching, sequence numbers and every
/// decision about retries. It has no network and no clock.
///
/// Records are written in order. An idempotent queue has several batches in flight while all goes
/// well, and any other has one. A batch keeps its sequence numbers through retries, until the
/// broker says that the oldest does not follow what it has; then the queue starts a new epoch
/// (KIP-360), or in a transaction gives the batch up.
///
/// Together the queues are what Kafka's producer calls the record accumulator.
class PartitionQueue {
public:
  using BatchId = uint64_t;
  struct ReadyBatch {
    BatchId id = 0;
    /// Valid until the queue is next changed.
    ByteView bytes;
  };

  /// `settings` outlives the queue. So does `observer`, if there is one, which hears of the batches
  /// in their order.
  PartitionQueue(TopicPartition name, const ProducerSettings& settings,
                 const DeliveryObserver* observer = nullptr);

  const TopicPartition& name() const { return name_; }
  bool empty() const { return batches_.empty() && !open_; }
  /// Without the one that is being filled.
  size_t batch_count() const { return batches_.size(); }
  /// The bytes that it holds.
  int64_t memory() const {
    return sealed_memory_ + (open_ ? static_cast<int64_t>(open_->size()) : 0) +
           std::ssize(open_tags_) * int64_t{sizeof(int64_t)};
  }

  /// That of the first record that it holds, or INT64_MAX.
  int64_t oldest_tag() const {
    return !batches_.empty() ? batches_.front().tags[0] : open_ ? open_tags_[0] : INT64_MAX;
  }

  /// Without compression.type, a batch gets the last `codec` that one of its records came with.
  void append(const record::NewRecord& record, int64_t tag, int64_t now_ms,
              record::Compression codec = record::Compression::none);
  /// Queues a copy of a stored batch, which must be one that can_resend(). Each record's tag is its
  /// old offset.
  void append(const record::Batch& stored, int64_t now_ms);

  /// An idempotent queue sends nothing without an id, and needs another when it has used up the
  /// epochs of retired_id().
  bool needs_producer_id() const { return settings_.is_idempotent && !producer_id_.is_set(); }
  ProducerId retired_id() const { return retired_id_; }
  /// The sequence numbers go on if both are what the queue last had.
  void set_producer_id(ProducerId id, ProducerEpoch epoch);
  /// For an empty queue, between two transactions.
  void forget_producer_id();

  /// The next batch for `leader` if one may go now and is at most `max_bytes` long. It is in flight
  /// until on_outcome(). With `is_flushing` no record lingers.
  std::optional<ReadyBatch> drain(NodeId leader, size_t max_bytes, bool is_flushing,
                                  int64_t now_ms);

  /// `invalid_records` has the indexes of the records for which the broker refused the batch
  /// (KIP-467). Only those are given up, and the others are sent again.
  std::optional<Undelivered> on_outcome(BatchId id, const Status& outcome, int64_t now_ms,
                                        const std::set<int32_t>& invalid_records = {},
                                        Offset base_offset = {});

  /// Why nothing can be sent, for the message when records expire.
  void note_error(const Error& error) { last_error_ = error; }
  /// The last such reason, if a record has been due to go since `since_ms` or before.
  const Error* last_error(int64_t since_ms) const {
    return last_error_ && !empty() && oldest_ms() + settings_.linger_ms <= since_ms ? &*last_error_
                                                                                    : nullptr;
  }

  /// Gives up on the oldest batch if it is past delivery.timeout.ms and not in flight.
  std::optional<Undelivered> expire(int64_t now_ms);
  /// Gives up on the oldest batch if it is not in flight.
  std::optional<Undelivered> discard(const Error& reason);

  /// The first time after `now_ms` at which drain() or expire() may answer differently.
  int64_t next_deadline_ms(int64_t now_ms) const;

private:
  enum class State : uint8_t { waiting, in_flight, finished };

  struct Batch {
    BatchId id = 0;
    Buffer bytes;
    std::vector<int64_t> tags;
    int64_t created_ms = 0;
    /// Of its records, before compression.
    size_t plain_bytes = 0;
    State state = State::waiting;
    int32_t sequence = record::no_sequence;
    int32_t failures = 0;
    /// Once it is acknowledged.
    std::optional<Offset> base_offset;

    int64_t memory() const {
      return static_cast<int64_t>(bytes.capacity() + tags.capacity() * sizeof(int64_t));
    }
  };
  using Position = std::deque<Batch>::iterator;

  int16_t attributes() const {
    return settings_.transactional_id ? record::attribute::transactional : int16_t{0};
  }
  Batch seal(record::BatchBuilder builder, std::vector<int64_t> tags, int64_t created_ms,
             record::Compression codec);
  void seal_open_batch();
  void stamp(Batch& batch, int32_t sequence);
  void start_new_epoch();
  /// A new batch, without a sequence, of the records whose index `keeps` accepts.
  template <class Keeps> Batch part_of(const Batch& batch, const Keeps& keeps);
  void split(const Position& batch);
  void finish(Batch& batch);
  Undelivered give_up(Batch& batch, Error error);
  Undelivered give_up_invalid(Batch& batch, Error error, const std::set<int32_t>& invalid_records);
  int64_t oldest_ms() const { return batches_.empty() ? opened_ms_ : batches_.front().created_ms; }

  const TopicPartition name_;
  const ProducerSettings& settings_;
  const DeliveryObserver* const observer_;

  std::optional<record::BatchBuilder> open_;
  record::Compression open_codec_ = record::Compression::none;
  std::vector<int64_t> open_tags_;
  int64_t opened_ms_ = 0;
  /// The open batch reserves as much as the last one took.
  size_t expected_bytes_ = 0;
  /// It falls when the broker finds a batch too large.
  size_t max_batch_bytes_;

  /// A finished batch stays until it is first, so that an index tells how far a batch is ahead of
  /// the oldest that may be sent again.
  std::deque<Batch> batches_;
  int64_t sealed_memory_ = 0;
  BatchId next_id_ = 0;
  int32_t in_flight_ = 0;
  NodeId destination_;
  /// A broker takes any sequence from a producer that it does not know, so a second batch may only
  /// follow one that it has accepted.
  bool may_pipeline_ = false;

  ProducerId producer_id_;
  ProducerId retired_id_;
  ProducerId forgotten_id_;
  ProducerEpoch epoch_;
  int32_t next_sequence_ = 0;
  bool needs_new_epoch_ = false;

  rpc::Backoff backoff_;
  int64_t retry_at_ms_ = 0;
  std::optional<Error> last_error_;
};

/// Whether a producer may send a stored batch's records as they are encoded. A broker refuses the
/// gaps that compaction leaves, and the records of the other batches do not hold their timestamps.
inline bool can_resend(const record::Batch& stored) {
  return !stored.is_legacy() && stored.record_count() == stored.last_offset_delta() + 1 &&
         !stored.has_log_append_time() && !stored.has_delete_horizon();
}

} // namespace beck::client
