#include "protocol/constants.h"
#include "replica/partition.h"

namespace beck::replica {

namespace query = protocol::offset_query;

Offset Partition::seen_by(Isolation isolation) const {
  return isolation == Isolation::none ? log_->end_offset() : high_watermark_;
}

Offset Partition::readable_end(Isolation isolation) const {
  return isolation == Isolation::committed ? log_->stable_offset(high_watermark_)
                                           : seen_by(isolation);
}

Result<PlannedFetch> Partition::plan_fetch(const FetchPosition& position,
                                           storage::ReadLimits limits, Isolation isolation,
                                           Source source) {
  const Lock lock(mutex_);
  BECK_TRY(check_serves(position.current_epoch, source));
  return plan_read(position, limits, isolation);
}

Result<PlannedFetch> Partition::plan_read(const FetchPosition& position, storage::ReadLimits limits,
                                          Isolation isolation) const {
  PlannedFetch plan{.high_watermark = high_watermark_,
                    .last_stable_offset = readable_end(Isolation::committed),
                    .log_start_offset = log_->start_offset(),
                    .seen = seen_by(isolation)};
  const auto out_of_range = [&] {
    return failure(ErrorCode::offset_out_of_range, "{} holds the offsets from {} to {}, not {}",
                   name_, log_->start_offset(), log_->end_offset(), position.offset);
  };
  if (position.offset < log_->start_offset()) {
    return out_of_range();
  }
  if (position.last_fetched_epoch != LeaderEpoch()) {
    const auto end = log_->epochs().end_of(position.last_fetched_epoch, log_->end_offset());
    if (!end.offset.is_set()) {
      return out_of_range();
    }
    if (end.epoch < position.last_fetched_epoch || end.offset < position.offset) {
      plan.divergence = end;
      return plan;
    }
  }
  if (position.offset > log_->end_offset()) {
    return out_of_range();
  }
  limits.end = readable_end(isolation);
  if (isolation == Isolation::committed && position.offset < limits.end) {
    auto listing = log_->aborted().list(position.offset, limits.end);
    plan.aborted = std::move(listing.entries);
    plan.is_cut_short = listing.end < limits.end;
    limits.end = listing.end;
  }
  plan.read = log_->plan_read(position.offset, limits);
  return plan;
}

void Partition::watch(Watcher& watcher, Offset seen, Isolation isolation, Source source) {
  const Lock lock(mutex_);
  (isolation == Isolation::none ? replica_watchers_ : watchers_).insert(&watcher);
  if (!check_serves(LeaderEpoch(), source) || seen_by(isolation) != seen ||
      predates_confirmation(watcher.sent_after_ns())) {
    watcher.wake();
  }
}

void Partition::unwatch(Watcher& watcher) {
  const Lock lock(mutex_);
  watchers_.erase(&watcher);
  replica_watchers_.erase(&watcher);
}

bool Partition::searches_by_time(int64_t query) {
  return query >= 0 || query == query::max_timestamp;
}

Result<storage::TimedOffset> Partition::find_offset(int64_t query, LeaderEpoch current_epoch,
                                                    Isolation isolation, Source source) {
  return storage::until_current(
      [&] { return try_find_offset(query, current_epoch, isolation, source); });
}

Result<storage::TimedOffset> Partition::try_find_offset(int64_t query, LeaderEpoch current_epoch,
                                                        Isolation isolation, Source source) {
  Lock lock(mutex_);
  BECK_TRY(check_serves(current_epoch, source));
  const Offset start = log_->start_offset();
  const Offset end = readable_end(isolation);
  // The last leader may have shown a later end, and ends must not go backwards (KIP-207).
  const bool is_end_unsure =
      isolation != Isolation::none && leadership_ && high_watermark_ < leadership_->epoch_start();
  const auto unless_unsure = [&](storage::TimedOffset found) -> Result<storage::TimedOffset> {
    if (is_end_unsure) {
      return Error{ErrorCode::offset_not_available};
    }
    return found;
  };
  if (query == query::latest) {
    return unless_unsure({.offset = end, .epoch = state_.leader_epoch});
  }
  if (query == query::earliest || query == query::earliest_local) {
    return storage::TimedOffset{.offset = start, .epoch = log_->epochs().epoch_at(start)};
  }
  // The other queries are about tiered storage, where nothing is.
  if (!searches_by_time(query)) {
    return storage::TimedOffset();
  }
  const int64_t timestamp = query == query::max_timestamp ? log_->max_timestamp() : query;
  const std::vector<storage::Segment> segments = log_->segments_reaching(timestamp);
  lock.unlock();
  for (const storage::Segment& segment : segments) {
    BECK_ASSIGN(const auto found, segment.find_time(timestamp, start));
    if (found && found->offset < end && found->timestamp >= 0) {
      return *found;
    }
  }
  return unless_unsure({});
}

Result<storage::EpochOffset> Partition::end_of_epoch(LeaderEpoch epoch, LeaderEpoch current_epoch) {
  const Lock lock(mutex_);
  BECK_TRY(check_leader(current_epoch));
  return log_->epochs().end_of(epoch, log_->end_offset());
}

Result<std::vector<storage::ProducerSnapshotEntry>> Partition::producers() {
  const Lock lock(mutex_);
  BECK_TRY(check_serves(LeaderEpoch(), Source::any_replica));
  return log_->producers().snapshot();
}

Result<Offset> Partition::replay(const Callback<Status(const record::Batch&)>& on_batch) {
  Lock lock(mutex_);
  BECK_TRY(check_leader());
  const Offset start = log_->start_offset();
  const Offset end = log_->end_offset();
  const LeaderEpoch epoch = state_.leader_epoch;
  lock.unlock();
  const auto plan = [this,
                     epoch](Offset offset,
                            const storage::ReadLimits& limits) -> Result<storage::PlannedRead> {
    const Lock planning(mutex_);
    BECK_TRY(check_leader(epoch));
    return log_->plan_read(offset, limits);
  };
  BECK_TRY(storage::replay_batches(start, end, plan, on_batch));
  return end;
}

} // namespace beck::replica
