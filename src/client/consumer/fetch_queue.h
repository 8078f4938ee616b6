#pragma once

#include "base/worker_pool.h"
#include "client/consumer/assigned_partition.h"
#include "client/consumer/batch_sieve.h"

#include <atomic>
#include <deque>

namespace beck::client {

struct ConsumedRecord : record::Record {
  const TopicPartition* partition = nullptr;
  bool has_log_append_time = false;
  /// In a share group, 1 for the first time; otherwise 0.
  int16_t delivery_count = 0;
  bool is_transactional = false;
  /// False for magic 0.
  bool has_timestamp = true;
  /// Unset, and -1, unless its producer was idempotent.
  ProducerId producer_id;
  ProducerEpoch producer_epoch;
  int32_t sequence = record::no_sequence;

  /// Takes what is known of the record only from its batch.
  void note_batch(const record::Batch& batch) {
    has_log_append_time = batch.has_log_append_time();
    has_timestamp = batch.magic() > 0;
    is_transactional = batch.is_transactional();
    producer_id = batch.producer_id();
    producer_epoch = batch.producer_epoch();
    sequence = batch.sequence_at(offset);
  }
};

/// A batch as the broker stores it, of which the records from `from` up to `end` were asked for.
struct FetchedBatch {
  const TopicPartition* partition = nullptr;
  record::Batch batch;
  Offset from;
  Offset end;

  /// Whether it is in today's format and all its records are wanted.
  bool is_whole() const {
    return !batch.is_legacy() && batch.base_offset() >= from && batch.next_offset() <= end;
  }

  /// Shows `visit` the wanted records until it gives false or an error.
  template <class Visit> Status visit_records(Buffer& scratch, const Visit& visit) const {
    const auto explain = [this](const Error& error) {
      return error.within(fmt::format("cannot read {} at offset {}", *partition, from));
    };
    auto reader = record::RecordReader::open(batch, scratch);
    if (!reader) {
      return explain(reader.error());
    }
    ConsumedRecord record;
    record.partition = partition;
    while (reader->next(record)) {
      record.note_batch(batch);
      BECK_ASSIGN(const bool goes_on, record.offset < from  ? Result<bool>(true)
                                      : record.offset < end ? visit(record)
                                                            : Result<bool>(false));
      if (!goes_on) {
        return {};
      }
    }
    const Status finished = reader->finish();
    return finished ? finished : explain(finished.error());
  }
};

/// The records taken since the checkpoint before.
struct Checkpoint {
  struct Mark {
    PartitionHandle partition;
    Position position;
    int64_t count = 0;
  };
  std::vector<Mark> marks;

  /// Checkpoints are confirmed in the order in which they were made.
  void confirm() const;
};

/// What has been fetched and not yet taken, in order of arrival. It has no network.
class FetchQueue {
public:
  /// One partition's share of a fetch. Without batches it only moves the partition to `from`.
  struct Piece {
    PartitionHandle partition;
    Position from;
    ByteView batches;
    std::vector<AbortedTransaction> aborted;
    /// Keeps `batches` valid. The pieces of one response share it.
    std::shared_ptr<const void> storage;

    /// With a selector. Another thread has it until `is_done`.
    struct Sieving {
      SievedBatches result;
      std::atomic<bool> is_done = false;
    };
    std::shared_ptr<Sieving> sieving;
  };

  explicit FetchQueue(bool checks_crcs) : checks_crcs_(checks_crcs) {}

  /// From now on peek() gives only the records of `selector`, which outlives the queue. A thread
  /// for each core goes through the pieces first, and calls `on_sieved` after each.
  void select_with(RecordSelector& selector, Task on_sieved);
  /// How many records the selector has passed over.
  int64_t passed_over() const { return passed_over_; }

  /// The pieces of one response.
  void push(std::vector<Piece> pieces);
  bool has_room() const { return bytes_ < max_bytes && responses_.size() < max_responses; }

  /// The next record, which stays the same and valid until pop() or the loop's next turn. Null if
  /// there is none, or after damage, which status() reports.
  const ConsumedRecord* peek() {
    const bool is_valid = has_record_ && !current_->is_revoked;
    return is_valid || advance() ? &record_ : nullptr;
  }

  /// Takes the record that peek() gave.
  void pop() {
    has_record_ = false;
    if (current_->is_all_confirmed()) {
      current_->confirmed = current_->taken;
    }
    current_->taken = cursor_->position();
    if (current_->taken_count++ == current_->checkpoint_count) {
      changed_.push_back(responses_.front().pieces[next_piece_].partition);
    }
  }

  /// In place of peek() and pop(): takes the next batch, which lasts until the next call. Its
  /// partition's end counts, and its times do not. `shows_markers` is as for RecordCursor.
  std::optional<FetchedBatch> take_batch(bool shows_markers);

  /// Right after pop(): covers that record, and those before it in its partition.
  Checkpoint::Mark last_popped() const {
    return {responses_.front().pieces[next_piece_].partition, current_->taken,
            current_->taken_count};
  }

  Checkpoint checkpoint();
  const Status& status() const { return status_; }

private:
  // Fetching pauses at either limit. The requests that are already out add fetch.max.bytes.
  static constexpr int64_t max_bytes = 4 * mebibyte;
  static constexpr size_t max_responses = 8;

  struct Response {
    std::vector<Piece> pieces;
    int64_t bytes = 0;
  };

  void start_sieving(Piece& piece);
  bool advance();
  bool is_selected();
  bool read_within_bounds();
  void follow_cursor();
  void open_piece();
  void close_piece();

  const bool checks_crcs_;
  std::deque<Response> responses_;
  int64_t bytes_ = 0;
  size_t next_piece_ = 0;
  AssignedPartition* current_ = nullptr;
  std::optional<RecordCursor> cursor_;
  Buffer scratch_;
  ConsumedRecord record_;
  bool has_record_ = false;
  std::vector<PartitionHandle> changed_;
  Status status_;

  RecordSelector* selector_ = nullptr;
  Task on_sieved_;
  /// In the open piece, the records before this offset need no second look.
  Offset selected_end_;
  int64_t passed_over_ = 0;
  /// Last, so that its threads have ended before the pieces go.
  std::optional<WorkerPool> sieves_;
};

} // namespace beck::client
