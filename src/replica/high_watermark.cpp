#include "replica/high_watermark.h"

#include "base/clock.h"

#include <algorithm>

namespace beck::replica {

void HighWatermark::restore(const storage::Log& log, std::optional<Offset> checkpointed) {
  offset_ = std::clamp(checkpointed.value_or(Offset(0)), log.start_offset(), log.end_offset());
  unconfirmed_end_ = checkpointed ? log.end_offset() : Offset(0);
}

void HighWatermark::clamp_to(const storage::Log& log) {
  offset_ = std::clamp(offset_, log.start_offset(), log.end_offset());
  unconfirmed_end_ = std::min(unconfirmed_end_, log.end_offset());
}

void HighWatermark::advance_as_leader(storage::Log& log, Offset durable_end, const IsrTracker& isr,
                                      int64_t max_lag_ms) {
  Offset end = durable_end;
  if (!isr.followers().empty()) {
    end = std::min(end,
                   isr.replicated_end({log.end_offset(), offset_, steady_clock_ms(), max_lag_ms}));
  }
  raise(log, end);
}

void HighWatermark::advance_as_follower(storage::Log& log, Offset leader_high_watermark) {
  unconfirmed_end_ = Offset(0);
  raise(log, std::min(leader_high_watermark, log.end_offset()));
}

void HighWatermark::raise(storage::Log& log, Offset offset) {
  offset_ = std::max(offset_, offset);
  log.note_high_watermark(offset_);
}

std::optional<storage::TruncationReason>
HighWatermark::reason_to_save(const storage::Log& log, Offset end,
                              bool is_leader_recovering) const {
  if (log.hole() && end >= log.hole()->first) {
    return storage::TruncationReason::refetched;
  }
  if (end < offset_) {
    return storage::TruncationReason::committed;
  }
  // A follower's high watermark is a fetch behind its leader's.
  if (is_leader_recovering) {
    return storage::TruncationReason::unclean;
  }
  return end < unconfirmed_end_ ? std::optional(storage::TruncationReason::unconfirmed)
                                : std::nullopt;
}

} // namespace beck::replica
