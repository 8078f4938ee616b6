#include "inspect/stored_log.h"
#include "storage/file_names.h"
#include "storage/segment_files.h"

#include <algorithm>

// What a stored log says of its producers and their transactions.

namespace beck::inspect {

using namespace storage;
using record::Batch;

Result<const ProducerState*> StoredLog::producers() {
  if (producers_) {
    return &*producers_;
  }
  ProducerState state;
  Offset from(0);
  const auto& snapshots = list_.producer_snapshots;
  for (auto offset = snapshots.rbegin(); offset != snapshots.rend() && from == Offset(0);
       ++offset) {
    const auto bytes =
        local_file_system().read_file(offset_file_path(replica_->path, *offset, snapshot_suffix));
    if (const auto entries = decode_producer_snapshot(bytes ? *bytes : "");
        entries && *offset <= end_) {
      state = ProducerState(*entries);
      from = *offset;
    }
  }
  BECK_TRY(visit(from, [&](const Batch& batch) {
    state.apply(batch);
    return true;
  }));
  return &producers_.emplace(std::move(state));
}

Result<Offset> StoredLog::stable_offset() {
  BECK_ASSIGN(const ProducerState* const state, producers());
  const Offset unstable = state->first_unstable_offset();
  return unstable.is_set() ? std::clamp(unstable, start_, end_) : end_;
}

Status StoredLog::search_aborts(Offset from, Offset end) {
  if (!aborts_.can_serve(from)) {
    aborts_ = AbortSearch(from);
  }
  if (aborts_.has_settled(end) || aborts_.next_offset() >= end_) {
    return {};
  }
  std::swap(last_place_, search_place_);
  Status searched = visit(aborts_.next_offset(), [&](const Batch& batch) {
    aborts_.take(batch);
    return !aborts_.has_settled(end);
  });
  std::swap(last_place_, search_place_);
  return searched;
}

Result<std::vector<AbortedTransactionEntry>> StoredLog::aborted_between(Offset from, Offset end) {
  std::vector<AbortedTransactionEntry> found;
  // Says whether every transaction that starts before `end` has been seen.
  const auto take = [&](const std::vector<AbortedTransactionEntry>& entries) {
    return std::ranges::any_of(entries, [&](const AbortedTransactionEntry& entry) {
      if (entry.last_offset >= from && entry.first_offset < end) {
        found.push_back(entry);
      }
      return entry.last_stable_offset >= end;
    });
  };
  for (size_t i = 0; i < segments().size(); ++i) {
    if (i + 1 == segments().size() || segments()[i + 1].base_offset > from) {
      BECK_ASSIGN(const auto entries,
                  read_aborted_transactions(local_file_system(),
                                            segments()[i].path(transaction_index_suffix)));
      if (take(entries)) {
        break;
      }
    }
  }
  // An index still knows of a marker that is lost, and where a transaction began after one.
  std::set<Offset> indexed;
  for (const AbortedTransactionEntry& entry : found) {
    indexed.insert(entry.last_offset);
  }
  BECK_TRY(search_aborts(from, end));
  std::ranges::copy_if(aborts_.aborted_between(from, end), std::back_inserter(found),
                       [&](const auto& entry) { return !indexed.contains(entry.last_offset); });
  return found;
}

} // namespace beck::inspect
