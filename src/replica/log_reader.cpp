#include "replica/log_reader.h"

namespace beck::replica {

namespace offset_query = protocol::offset_query;

Result<storage::TimedOffset> OffsetSearch::run() const {
  for (const storage::Segment& segment : segments) {
    BECK_ASSIGN(const auto found, segment.find_time(timestamp, start));
    if (found && found->offset < end && found->timestamp >= 0) {
      return *found;
    }
  }
  return otherwise;
}

Result<PlannedFetch> LogReader::plan_fetch(const FetchPosition& position,
                                           storage::ReadLimits limits, Isolation isolation) const {
  PlannedFetch plan{.high_watermark = high_watermark_,
                    .last_stable_offset = readable_end(Isolation::committed),
                    .log_start_offset = log_.start_offset(),
                    .seen = watched_offset(isolation)};
  const auto out_of_range = [&] {
    return failure(ErrorCode::offset_out_of_range, "{} holds the offsets from {} to {}, not {}",
                   name_, log_.start_offset(), log_.end_offset(), position.offset);
  };
  if (position.offset < log_.start_offset()) {
    return out_of_range();
  }
  if (position.last_fetched_epoch != LeaderEpoch()) {
    const auto end = log_.epochs().end_of(position.last_fetched_epoch, log_.end_offset());
    if (!end.offset.is_set()) {
      return out_of_range();
    }
    if (end.epoch < position.last_fetched_epoch || end.offset < position.offset) {
      plan.divergence = end;
      return plan;
    }
  }
  if (position.offset > log_.end_offset()) {
    return out_of_range();
  }
  limits.end = readable_end(isolation);
  if (isolation == Isolation::committed && position.offset < limits.end) {
    auto listing = log_.aborted().list(position.offset, limits.end);
    plan.aborted = std::move(listing.entries);
    plan.is_cut_short = listing.end < limits.end;
    limits.end = listing.end;
  }
  plan.read = log_.plan_read(position.offset, limits);
  return plan;
}

bool LogReader::searches_by_time(int64_t query) {
  return query >= 0 || query == offset_query::max_timestamp;
}

OffsetSearch LogReader::plan_search(int64_t query, Isolation isolation, LeaderEpoch epoch,
                                    Offset epoch_start) const {
  const Offset start = log_.start_offset();
  const Offset end = readable_end(isolation);
  // The last leader may have shown a later end, and ends must not go backwards (KIP-207).
  const bool is_end_unsure = isolation != Isolation::none && high_watermark_ < epoch_start;
  const auto unless_unsure = [&](storage::TimedOffset found) -> Result<storage::TimedOffset> {
    if (is_end_unsure) {
      return Error{ErrorCode::offset_not_available};
    }
    return found;
  };
  if (query == offset_query::latest) {
    return {.otherwise = unless_unsure({.offset = end, .epoch = epoch})};
  }
  if (query == offset_query::earliest || query == offset_query::earliest_local) {
    return {.otherwise =
                storage::TimedOffset{.offset = start, .epoch = log_.epochs().epoch_at(start)}};
  }
  // The other queries are about tiered storage, where nothing is.
  if (!searches_by_time(query)) {
    return {};
  }
  const int64_t timestamp = query == offset_query::max_timestamp ? log_.max_timestamp() : query;
  return {.otherwise = unless_unsure({}),
          .segments = log_.segments_reaching(timestamp),
          .timestamp = timestamp,
          .start = start,
          .end = end};
}

FetchPosition LogReader::follower_position(LeaderEpoch epoch) const {
  if (const auto& hole = log_.hole()) {
    return {hole->first, epoch, log_.epochs().epoch_at(hole->first - 1),
            std::min(log_.start_offset(), hole->first)};
  }
  return {log_.end_offset(), epoch, log_.epochs().latest(), log_.start_offset()};
}

} // namespace beck::replica
