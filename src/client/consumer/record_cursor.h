#pragma once

#include "protocol/api/fetch.h"
#include "record/record_reader.h"

#include <set>

namespace beck::client {

/// The next offset to read in a partition, and the leader epoch of the batch before it if known.
struct Position {
  Offset offset;
  LeaderEpoch epoch;
};

using AbortedTransaction = protocol::FetchResponse::AbortedTransaction;

/// Walks the records that one fetch gave for one partition. It leaves out those before the offset
/// that was asked for, control batches, aborted transactions and a partial batch at the end.
class RecordCursor {
public:
  /// `batches` and `scratch` outlive the cursor. `aborted` is empty for read_uncommitted.
  RecordCursor(ByteView batches, Position from, std::vector<AbortedTransaction> aborted,
               bool checks_crcs, Buffer& scratch);

  /// False at the end or at damage, which status() tells apart. The record lasts until the next
  /// call.
  bool next(record::Record& record) {
    do {
      while (reader_ && reader_->next(record)) {
        if (record.offset >= position_.offset) {
          position_ = {record.offset + 1, batch_.leader_epoch()};
          return true;
        }
      }
    } while (open_next_batch());
    return false;
  }

  /// In place of next(), for a caller that takes batches whole: moves past the next one that has a
  /// record to give, without decompressing it. With `shows_markers` a control batch counts too.
  bool next_batch(bool shows_markers);

  /// The batch of the last record.
  const record::Batch& batch() const { return batch_; }
  /// Past the last record, and past all that has been left out.
  Position position() const { return position_; }
  const Status& status() const { return status_; }

private:
  bool succeeded(const Result<bool>& step);
  bool open_next_batch() { return status_ && succeeded(try_next_batch()); }
  Result<bool> try_next_batch();
  Result<bool> find_batch(bool shows_markers);
  void pass_batch();
  Result<bool> is_hidden();

  ByteView rest_;
  Position position_;
  /// The latest to begin comes first.
  std::vector<AbortedTransaction> upcoming_aborts_;
  std::set<ProducerId> aborting_producers_;
  bool checks_crcs_;
  Buffer& scratch_;
  record::Batch batch_{{}};
  std::optional<record::RecordReader> reader_;
  Status status_;
};

/// Where the fetch after one that gave `batches` starts. Fails if the first cannot be a batch.
Result<Position> position_after(ByteView batches, Position from);

} // namespace beck::client
