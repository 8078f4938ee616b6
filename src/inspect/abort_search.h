#pragma once

#include "record/batch.h"
#include "storage/index_entry.h"

#include <map>
#include <vector>

namespace beck::inspect {

/// Finds the aborted transactions among a run of a log's batches from their markers alone, since a
/// transaction index that is missing looks just like one with nothing to say.
class AbortSearch {
public:
  explicit AbortSearch(Offset from = Offset()) : from_(from), next_(from) {}

  /// Whether it can answer for records from here on, by going on where it is.
  bool can_serve(Offset from) const { return from_.is_set() && from >= from_ && from <= next_; }
  Offset next_offset() const { return next_; }
  /// Whether it has seen the end of every transaction with a record before `end`.
  bool has_settled(Offset end) const;

  void take(const record::Batch& batch);

  /// Those that overlap [from, end), each from the first of its records that was seen.
  std::vector<storage::AbortedTransactionEntry> aborted_between(Offset from, Offset end) const;

private:
  Offset from_;
  Offset next_;
  std::map<ProducerId, Offset> open_;
  /// In the order of their markers.
  std::vector<storage::AbortedTransactionEntry> aborted_;
};

} // namespace beck::inspect
