#include "inspect/abort_search.h"

#include "record/control_record.h"

#include <algorithm>

namespace beck::inspect {

using storage::AbortedTransactionEntry;

bool AbortSearch::has_settled(Offset end) const {
  return next_ >= end &&
         std::ranges::none_of(open_, [&](const auto& entry) { return entry.second < end; });
}

void AbortSearch::take(const record::Batch& batch) {
  next_ = batch.next_offset();
  if (!batch.is_transactional()) {
    return;
  }
  if (!batch.is_control()) {
    open_.emplace(batch.producer_id(), batch.base_offset());
    return;
  }
  const auto ended = open_.extract(batch.producer_id());
  if (ended && record::control_type_of(batch) == record::ControlType::abort) {
    aborted_.push_back({0, batch.producer_id(), ended.mapped(), batch.last_offset()});
  }
}

std::vector<AbortedTransactionEntry> AbortSearch::aborted_between(Offset from, Offset end) const {
  std::vector<AbortedTransactionEntry> found;
  std::copy_if(std::ranges::lower_bound(aborted_, from, {}, &AbortedTransactionEntry::last_offset),
               aborted_.end(), std::back_inserter(found),
               [&](const AbortedTransactionEntry& entry) { return entry.first_offset < end; });
  return found;
}

} // namespace beck::inspect
