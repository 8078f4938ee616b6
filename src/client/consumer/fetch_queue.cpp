#include "client/consumer/fetch_queue.h"

namespace beck::client {

void Checkpoint::confirm() const {
  for (const Mark& mark : marks) {
    mark.partition->confirmed = mark.position;
    mark.partition->confirmed_count = mark.count;
  }
}

void FetchQueue::push(std::vector<Piece> pieces) {
  if (pieces.empty()) {
    return;
  }
  Response& response = responses_.emplace_back(Response{std::move(pieces)});
  for (const Piece& piece : response.pieces) {
    response.bytes += std::ssize(piece.batches);
  }
  bytes_ += response.bytes;
}

bool FetchQueue::advance() {
  has_record_ = false;
  while (status_ && !responses_.empty()) {
    if (!cursor_) {
      open_piece();
    }
    if (!current_->is_revoked) {
      if (read_within_bounds()) {
        record_.note_batch(cursor_->batch());
        has_record_ = true;
        return true;
      }
      follow_cursor();
    }
    close_piece();
  }
  return false;
}

std::optional<FetchedBatch> FetchQueue::take_batch(bool shows_markers) {
  while (status_ && !responses_.empty()) {
    if (!cursor_) {
      open_piece();
    }
    if (const Offset from = cursor_->position().offset; !current_->is_revoked) {
      const bool is_found = from < current_->end && cursor_->next_batch(shows_markers);
      follow_cursor();
      if (is_found) {
        return FetchedBatch{&current_->name, cursor_->batch(), from, current_->end};
      }
    }
    close_piece();
  }
  return std::nullopt;
}

void FetchQueue::follow_cursor() {
  current_->taken = cursor_->position();
  if (current_->taken.offset > current_->end) {
    current_->taken = {current_->end, {}};
  }
  if (!cursor_->status() && !current_->is_at_end()) {
    status_ = cursor_->status().error().within("cannot read " + to_string(current_->name));
  }
}

bool FetchQueue::read_within_bounds() {
  while (cursor_->next(record_) && record_.offset < current_->end) {
    if (current_->until_ms && record_.timestamp >= *current_->until_ms) {
      current_->end = record_.offset;
      return false;
    }
    if (record_.timestamp >= current_->since_ms) [[likely]] {
      current_->since_ms = INT64_MIN;
      return true;
    }
  }
  return false;
}

void FetchQueue::open_piece() {
  Piece& piece = responses_.front().pieces[next_piece_];
  current_ = piece.partition.get();
  record_.partition = &current_->name;
  cursor_.emplace(piece.batches, piece.from, std::move(piece.aborted), checks_crcs_, scratch_);
}

void FetchQueue::close_piece() {
  cursor_.reset();
  if (++next_piece_ == responses_.front().pieces.size()) {
    bytes_ -= responses_.front().bytes;
    responses_.pop_front();
    next_piece_ = 0;
  }
}

Checkpoint FetchQueue::checkpoint() {
  Checkpoint checkpoint;
  for (const PartitionHandle& partition : std::exchange(changed_, {})) {
    partition->checkpoint_count = partition->taken_count;
    checkpoint.marks.push_back({partition, partition->taken, partition->taken_count});
  }
  return checkpoint;
}

} // namespace beck::client
