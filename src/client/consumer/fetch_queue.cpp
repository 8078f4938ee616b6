#include "client/consumer/fetch_queue.h"

#include "base/cpu_count.h"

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
  for (Piece& piece : response.pieces) {
    response.bytes += std::ssize(piece.batches);
    // A start by time has to see each record until it has found its first.
    if (sieves_ && !piece.batches.empty() && piece.partition->since_ms == INT64_MIN) {
      start_sieving(piece);
    }
  }
  bytes_ += response.bytes;
}

void FetchQueue::select_with(RecordSelector& selector, Task on_sieved) {
  selector_ = &selector;
  on_sieved_ = std::move(on_sieved);
  sieves_.emplace("sieve", usable_cpu_count());
}

void FetchQueue::start_sieving(Piece& piece) {
  piece.sieving = std::make_shared<Piece::Sieving>();
  sieves_->post([this, sieving = piece.sieving, batches = piece.batches,
                 topic = piece.partition->name.topic,
                 until_ms = piece.partition->until_ms.value_or(INT64_MAX)] {
    sieving->result = SievedBatches::of(batches, *selector_, topic, until_ms);
    sieving->is_done = true;
    on_sieved_();
  });
}

bool FetchQueue::is_selected() {
  const Result<bool> selected = selector_->selects(record_, current_->name);
  if (!selected) {
    status_ = selected.error();
  }
  passed_over_ += selected && !*selected ? 1 : 0;
  return selected && *selected;
}

bool FetchQueue::advance() {
  has_record_ = false;
  while (status_ && !responses_.empty()) {
    if (!cursor_) {
      if (const auto& sieving = responses_.front().pieces[next_piece_].sieving;
          sieving && !sieving->is_done) {
        return false;
      }
      open_piece();
    }
    if (!current_->is_revoked) {
      if (read_within_bounds()) {
        record_.note_batch(cursor_->batch());
        has_record_ = true;
        return true;
      }
      // The record on which the selector has failed must not be committed.
      if (!status_) {
        return false;
      }
      follow_cursor();
    }
    close_piece();
  }
  return false;
}

std::optional<FetchedBatch> FetchQueue::take_batch(bool shows_markers) {
  BECK_INVARIANT(selector_ == nullptr);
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
  while (status_ && cursor_->next(record_) && record_.offset < current_->end) {
    if (current_->until_ms && record_.timestamp >= *current_->until_ms) {
      current_->end = record_.offset;
      return false;
    }
    if (record_.timestamp >= current_->since_ms) [[likely]] {
      current_->since_ms = INT64_MIN;
      if (selector_ == nullptr || record_.offset < selected_end_ || is_selected()) {
        return true;
      }
    }
  }
  return false;
}

void FetchQueue::open_piece() {
  Piece& piece = responses_.front().pieces[next_piece_];
  current_ = piece.partition.get();
  record_.partition = &current_->name;
  selected_end_ = {};
  if (const SievedBatches* sieved = piece.sieving ? &piece.sieving->result : nullptr;
      sieved != nullptr && !sieved->bytes.empty()) {
    piece.batches = sieved->bytes.view();
    selected_end_ = sieved->end;
    passed_over_ += sieved->dropped_records;
  }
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
