#include "client/consumer/record_cursor.h"

#include "record/control_record.h"

#include <algorithm>
#include <functional>

namespace beck::client {

RecordCursor::RecordCursor(ByteView batches, Position from, std::vector<AbortedTransaction> aborted,
                           bool checks_crcs, Buffer& scratch)
    : rest_(batches), position_(from), upcoming_aborts_(std::move(aborted)),
      checks_crcs_(checks_crcs), scratch_(scratch) {
  std::ranges::sort(upcoming_aborts_, std::greater(), &AbortedTransaction::first_offset);
}

bool RecordCursor::succeeded(const Result<bool>& step) {
  if (!step) {
    status_ = step.error().within(fmt::format("at offset {}", position_.offset));
    reader_.reset();
  }
  return step && *step;
}

bool RecordCursor::next_batch(bool shows_markers) {
  while (status_ && succeeded(find_batch(shows_markers))) {
    const bool is_new = batch_.next_offset() > position_.offset;
    pass_batch();
    if (is_new && batch_.record_count() != 0) {
      return true;
    }
  }
  return false;
}

// Compaction may have removed a batch's last records, or all of them.
void RecordCursor::pass_batch() {
  if (batch_.next_offset() > position_.offset) {
    position_ = {batch_.next_offset(), batch_.leader_epoch()};
  }
}

Result<bool> RecordCursor::try_next_batch() {
  if (reader_) {
    BECK_TRY(reader_->finish());
    reader_.reset();
    pass_batch();
  }
  BECK_ASSIGN(const bool is_found, find_batch(false));
  if (is_found) {
    BECK_ASSIGN(reader_, record::RecordReader::open(batch_, scratch_));
  }
  return is_found;
}

Result<bool> RecordCursor::find_batch(bool shows_markers) {
  for (;;) {
    BECK_ASSIGN(const std::optional<record::Batch> batch, record::take_batch(rest_));
    if (!batch) {
      return false;
    }
    batch_ = *batch;
    if (checks_crcs_ && !batch_.has_valid_crc()) {
      return failure(ErrorCode::corrupt_message, "a batch is damaged: its CRC does not match");
    }
    BECK_ASSIGN(const bool hidden, is_hidden());
    if (!hidden || (shows_markers && batch_.is_control())) {
      return true;
    }
    pass_batch();
  }
}

Result<bool> RecordCursor::is_hidden() {
  while (!upcoming_aborts_.empty() &&
         upcoming_aborts_.back().first_offset <= batch_.last_offset()) {
    aborting_producers_.insert(upcoming_aborts_.back().producer_id);
    upcoming_aborts_.pop_back();
  }
  const bool is_aborting = aborting_producers_.contains(batch_.producer_id());
  if (!batch_.is_control()) {
    return is_aborting && batch_.is_transactional();
  }
  if (is_aborting) {
    BECK_ASSIGN(auto reader, record::RecordReader::open(batch_, scratch_));
    record::Record marker;
    if (reader.next(marker) && control_type_of(marker) == record::ControlType::abort) {
      aborting_producers_.erase(batch_.producer_id());
    }
  }
  return true;
}

Result<Position> position_after(ByteView batches, Position from) {
  auto batch = record::take_batch(batches);
  BECK_TRY(batch);
  for (; batch && *batch; batch = record::take_batch(batches)) {
    if ((*batch)->next_offset() > from.offset) {
      from = {(*batch)->next_offset(), (*batch)->leader_epoch()};
    }
  }
  return from;
}

} // namespace beck::client
