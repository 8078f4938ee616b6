#include "coordinator/share/share_partition.h"

#include "base/clock.h"
#include "protocol/constants.h"
#include "replica/partition.h"
#include "storage/batch_scanner.h"

#include <algorithm>

namespace beck::coordinator {

namespace {

namespace query = protocol::offset_query;

struct Reading {
  FileRange range;
  std::vector<BatchSpan> batches;
  /// Of each batch, and then the end of the last.
  std::vector<int64_t> positions;
  /// Those of the batches whose transactions were aborted.
  std::vector<BatchSpan> aborted;
};

replica::Isolation isolation_of(const config::GroupConfig& config) {
  return config.reads_committed ? replica::Isolation::committed : replica::Isolation::uncommitted;
}

bool is_among(const record::Batch& batch, storage::AbortedTransactions::Entries aborted) {
  return batch.is_transactional() && !batch.is_control() &&
         std::ranges::any_of(aborted, [&](const storage::AbortedTransactionEntry& entry) {
           return entry.producer_id == batch.producer_id() &&
                  entry.first_offset <= batch.last_offset() &&
                  entry.last_offset > batch.last_offset();
         });
}

/// The batches that cover an offer, or as many of them as one read gives.
Result<Reading> read_offer(replica::Partition& partition, BatchSpan offer,
                           const storage::ReadLimits& limits, replica::Isolation isolation,
                           Wait wait) {
  std::vector<storage::AbortedTransactionEntry> aborted;
  const auto read = [&]() -> Result<storage::Slice> {
    BECK_ASSIGN(auto plan, partition.plan_fetch({offer.first}, limits, isolation));
    aborted = std::move(plan.aborted);
    return plan.read.run(wait);
  };
  BECK_ASSIGN(storage::Slice slice, storage::until_current(read));
  Reading reading{std::move(slice.range)};
  FileRange& range = reading.range;
  if (range.length == 0) {
    return reading;
  }
  storage::BatchScanner scanner(*range.file, range.position, range.position + range.length,
                                storage::BatchScanner::Extent::headers, wait);
  reading.positions.push_back(range.position);
  while (reading.batches.empty() || reading.batches.back().last < offer.last) {
    BECK_ASSIGN(const auto batch, scanner.next());
    if (!batch) {
      break;
    }
    // An old format's wrapper gives only its last offset.
    const Offset next = reading.batches.empty() ? offer.first : reading.batches.back().last + 1;
    reading.batches.push_back(
        {batch->is_legacy() ? next : batch->base_offset(), batch->last_offset()});
    reading.positions.push_back(scanner.position());
    if (is_among(*batch, aborted)) {
      reading.aborted.push_back(reading.batches.back());
    }
  }
  range.length = scanner.position() - range.position;
  return reading;
}

/// Clients give up at codes that they do not expect of a partition, and try again after this one.
Error as_partition_error(const Error& error) {
  if (error.code == ErrorCode::invalid_request) {
    return {ErrorCode::unknown_server_error, error.message};
  }
  return {error.code == ErrorCode::unknown_topic_or_partition ? error.code
                                                              : ErrorCode::not_leader_or_follower,
          error.message};
}

} // namespace

auto SharePartition::while_usable(auto action) {
  return [weak = weak_from_this(), action = std::move(action)](auto&&... args) mutable {
    if (const auto self = weak.lock(); self && !self->fault_) {
      action(*self, std::forward<decltype(args)>(args)...);
    }
  };
}

void SharePartition::load() {
  threads_.states.read_state(key_, leader_epoch_,
                             while_usable([](SharePartition& self, Result<ShareState> state) {
                               if (!state) {
                                 self.fail(as_partition_error(state.error()));
                               } else if (state->start_offset.is_set()) {
                                 self.begin(*state);
                               } else {
                                 self.choose_start(*std::move(state));
                               }
                             }));
}

void SharePartition::choose_start(ShareState state) {
  auto finish =
      while_usable([state = std::move(state)](SharePartition& self,
                                              const Result<storage::TimedOffset>& found) mutable {
        if (!found) {
          self.fail(found.error());
          return;
        }
        state.start_offset = found->offset;
        self.begin(state);
        // Or after a restart "latest" would be later still, and skip records.
        self.store({.start_offset = found->offset, .delivery_complete_count = 0});
      });
  const int64_t at_end = config_.starts_at_earliest ? query::earliest : query::latest;
  const int64_t wanted =
      config_.start_age_ms ? std::max<int64_t>(wall_clock_ms() - *config_.start_age_ms, 0) : at_end;
  threads_.workers.post([&loop = threads_.loop, partition = partition_, wanted, finish] {
    const auto end = partition->find_offset(query::latest, LeaderEpoch());
    const auto found = partition->find_offset(wanted, LeaderEpoch());
    loop.post([finish = finish, start = found && !found->offset.is_set() ? end : found]() mutable {
      finish(start);
    });
  });
}

void SharePartition::begin(const ShareState& state) {
  state_epoch_ = state.state_epoch;
  records_.emplace(state);
  is_busy_ = false;
  wake();
}

void SharePartition::fail(Error error) {
  fault_ = std::move(error);
  is_busy_ = false;
  threads_.loop.post([self = shared_from_this()] { self->serve_waiters(); });
}

void SharePartition::wake() {
  if (!is_awake_.exchange(true)) {
    threads_.loop.post(while_usable([](SharePartition& self) {
      self.is_awake_ = false;
      self.serve_waiters();
    }));
  }
}

void SharePartition::wait(uint64_t ticket, Task waiter) {
  waiters_.try_emplace(ticket, std::move(waiter));
  if (!is_busy_) {
    partition_->watch(*this, seen_high_watermark_);
  }
}

void SharePartition::serve_waiters() {
  // A waiter that goes on waiting has called wait() again.
  for (const auto& [ticket, waiter] : std::exchange(waiters_, {})) {
    waiter();
  }
  if (waiters_.empty()) {
    partition_->unwatch(*this);
  }
}

Result<SharePartition::Delivery> SharePartition::acquire(const AcquireRequest& demand,
                                                         const storage::ReadLimits& limits) {
  if (fault_ || is_busy_) {
    return fault_ ? Result<Delivery>(*fault_) : Delivery();
  }
  BECK_ASSIGN(const auto log_start, partition_->find_offset(query::earliest, leader_epoch_));
  // Not by find_offset(), which a new leader refuses until its followers have reported.
  seen_high_watermark_ =
      partition_->progress().value_or(replica::Partition::Progress()).high_watermark;
  records_->skip_to(log_start.offset);
  const auto offer = records_->offer(demand.max_records, config_);
  auto delivery = offer && offer->first < seen_high_watermark_
                      ? read_and_lock(demand, *offer, limits)
                      : Delivery();
  store_changes();
  if (delivery.code() == ErrorCode::offset_out_of_range) { // Retention has just moved the start.
    wake();
    return Delivery();
  }
  if (!delivery && would_wait(delivery.error())) {
    warm_up(*offer, limits);
    return Delivery();
  }
  return delivery;
}

Result<SharePartition::Delivery> SharePartition::read_and_lock(const AcquireRequest& demand,
                                                               BatchSpan offer,
                                                               const storage::ReadLimits& limits) {
  const Wait wait = std::exchange(is_warm_, false) ? Wait::for_disk : Wait::never;
  BECK_ASSIGN(const Reading reading,
              read_offer(*partition_, offer, limits, isolation_of(config_), wait));
  if (reading.batches.empty()) {
    return Delivery();
  }
  if (wait == Wait::never &&
      !reading.range.file->is_cached(reading.range.position, reading.range.length)) {
    return not_in_page_cache();
  }
  for (const BatchSpan& batch : reading.aborted) {
    records_->discard(batch);
  }
  const int64_t now_ms = steady_clock_ms();
  Delivery delivery{records_->acquire(demand, reading.batches, config_, now_ms)};
  if (delivery.acquired.empty()) {
    // It has only stepped over a gap, and may find records beyond.
    if (reading.batches.front().first > offer.first) {
      wake();
    }
    return delivery;
  }
  const auto index_of = [&](Offset offset) {
    return std::ranges::lower_bound(reading.batches, offset, {}, &BatchSpan::last) -
           reading.batches.begin();
  };
  const int64_t position = reading.positions[index_of(delivery.acquired.front().first_offset)];
  delivery.batches = {reading.range.file, position,
                      reading.positions[index_of(delivery.acquired.back().last_offset) + 1] -
                          position};
  expire_locks_at(now_ms + config_.lock_duration_ms);
  return delivery;
}

void SharePartition::warm_up(BatchSpan offer, const storage::ReadLimits& limits) {
  is_busy_ = true;
  auto finish = while_usable([](SharePartition& self) {
    self.is_busy_ = false;
    self.is_warm_ = true;
    self.serve_waiters();
  });
  threads_.workers.post([&loop = threads_.loop, partition = partition_, offer, limits,
                         isolation = isolation_of(config_), finish] {
    if (const auto reading = read_offer(*partition, offer, limits, isolation, Wait::for_disk);
        reading && reading->range.length > 0) {
      reading->range.file->prefetch(reading->range.position, reading->range.length);
    }
    loop.post(finish);
  });
}

void SharePartition::acknowledge(const std::string& member,
                                 std::span<const protocol::AcknowledgementBatch> batches,
                                 Callback<void(const Status&)> done) {
  if (fault_ || !records_) {
    done(fault_.value_or(failure(ErrorCode::invalid_record_state, "nothing has been delivered")));
    return;
  }
  const int64_t now_ms = steady_clock_ms();
  if (const Status taken = records_->acknowledge(member, batches, config_, now_ms); !taken) {
    done(taken);
    return;
  }
  expire_locks_at(now_ms + config_.lock_duration_ms);
  store_changes();
  // One that changes nothing may be for records whose end is still being written.
  if (const auto waiting = unconfirmed_.lock()) {
    waiting->push_back(std::move(done));
  } else {
    done({});
  }
}

void SharePartition::release(const std::string& member) {
  if (records_ && !fault_) {
    records_->release(member, config_);
    store_changes();
  }
}

void SharePartition::expire_locks_at(int64_t deadline_ms) {
  if (deadline_ms >= timer_ms_) {
    return;
  }
  timer_ms_ = deadline_ms;
  lock_timer_ = threads_.scheduler.schedule(
      deadline_ms - steady_clock_ms(), while_usable([](SharePartition& self) {
        self.timer_ms_ = INT64_MAX;
        self.expire_locks_at(self.records_->expire(steady_clock_ms(), self.config_));
        self.store_changes();
      }));
}

void SharePartition::store_changes() {
  if (auto update = records_->take_update()) {
    store(*std::move(update));
    wake();
  }
}

void SharePartition::store(ShareUpdate update) {
  update.state_epoch = state_epoch_;
  update.leader_epoch = leader_epoch_;
  auto fail = while_usable([](SharePartition& self, const Error& error) { self.fail(error); });
  auto waiting = std::make_shared<Confirmations>();
  unconfirmed_ = waiting;
  auto finish = [fail, waiting = std::move(waiting)](const Result<ShareState>& stored) mutable {
    const Status outcome = stored ? Status() : as_partition_error(stored.error());
    if (!outcome) {
      fail(outcome.error());
    }
    const Confirmations confirmations = std::move(*std::exchange(waiting, nullptr));
    for (const auto& done : confirmations) {
      done(outcome);
    }
  };
  Task send = [&states = threads_.states, key = key_, update = std::move(update),
               finish = std::move(finish)]() mutable {
    states.update(key, std::move(update), std::move(finish));
  };
  // If a power cut took records with acks=1 and left this, the next ones would count as accepted.
  if (!partition_->require_flush(partition_->high_watermark()) && unsent_->empty()) {
    send();
    return;
  }
  unsent_->push_back(std::move(send));
  partition_->await_flush([&loop = threads_.loop, unsent = unsent_]() mutable {
    loop.post([unsent = std::move(unsent)] {
      const Task next = std::move(unsent->front());
      unsent->pop_front();
      next();
    });
  });
}

} // namespace beck::coordinator
