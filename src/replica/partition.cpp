#include "replica/partition.h"

#include "base/clock.h"
#include "base/logging.h"
#include "protocol/topic_name.h"
#include "replica/offline.h"

#include <algorithm>

// A partition's role, and writing to it. See also the other partition_*.cpp.

namespace beck::replica {
namespace {

/// Takes out those that wait for `end` or less.
template <class Done>
std::vector<Done> take_until(std::multimap<Offset, Done>& awaited, Offset end) {
  std::vector<Done> taken;
  while (!awaited.empty() && awaited.begin()->first <= end) {
    taken.push_back(std::move(awaited.extract(awaited.begin()).mapped()));
  }
  return taken;
}

} // namespace

Partition::Partition(TopicPartition name, storage::DataDirectory* directory,
                     Result<std::unique_ptr<storage::Log>> log, Background background,
                     Uuid topic_id)
    : name_(std::move(name)), topic_id_(topic_id), directory_(directory), background_(background) {
  if (!log) {
    fault_ = offline(name_, log.error());
    return;
  }
  log_ = *std::move(log);
  const Offset stored =
      directory != nullptr ? directory->checkpointed_high_watermark(name_) : Offset(0);
  high_watermark_ = std::clamp(stored, log_->start_offset(), log_->end_offset());
  if (directory != nullptr) {
    unconfirmed_end_ = log_->end_offset();
  }
  if (log_->end_offset() > log_->start_offset() && !protocol::is_internal_topic(name_.topic)) {
    retention_.begin(log_->config(), steady_clock_ms() + background_.first_retention_delay_ms);
  }
}

void Partition::update(const metadata::PartitionState& state, NodeId self,
                       storage::Log::Config config) {
  Lock lock(mutex_);
  if (state.leader_epoch != state_.leader_epoch) {
    admissions_.note_new_leader_epoch();
    leadership_.reset();
  }
  self_ = self;
  state_ = state;
  if (config != config_) {
    is_throttled_as_leader_ =
        config::is_throttled(config->throttled_as_leader, name_.partition, self);
    config_ = std::move(config);
  }
  if (!fault_) {
    adopt_state();
  }
  announce(lock);
}

void Partition::adopt_state() {
  // A deadline by the old flush.ms may be hours away.
  flushing_.has_deadline &= config_->flush_ms == log_->config()->flush_ms;
  follow_config();
  if (state_.leader != self_) {
    leadership_.reset();
  } else if (leadership_) {
    leadership_->update(state_, steady_clock_ms());
  } else {
    leadership_.emplace(state_, log_->end_offset(), steady_clock_ms());
  }
  if (leadership_) {
    log_->begin_epoch(state_.leader_epoch);
    log_->accept_hole();
  } else {
    require_flush_for_acks_all(); // It cannot tell which of its records somebody waits for.
  }
  schedule_flushes();
  advance_high_watermark();
}

void Partition::retire() {
  is_retired_ = true;
  const std::lock_guard upkeep(upkeep_mutex_);
  Lock lock(mutex_);
  const bool has_moved = std::ranges::count(state_.replicas, self_) == 0;
  fault_ = has_moved ? failure(ErrorCode::not_leader_or_follower, "{} has left this broker", name_)
                     : failure(ErrorCode::unknown_topic_or_partition, "{} has been deleted", name_);
  if (log_) {
    log_->retire();
  }
  announce(lock);
}

void Partition::fail(const Error& cause) {
  Lock lock(mutex_);
  if (!fault_ || std::exchange(is_replacing_log_, false)) {
    fault_ = failure(ErrorCode::kafka_storage_error, "{} is offline: {}", name_, cause.message);
  }
  announce(lock);
}

void Partition::report_failure(const Error& error) const {
  storage::DataDirectory* const home = directory_;
  if (background_.reports != nullptr && home != nullptr) {
    background_.reports->give_up(*home, error);
  }
}

std::pair<NodeId, LeaderEpoch> Partition::leader() {
  const Lock lock(mutex_);
  return {state_.leader, state_.leader_epoch};
}

bool Partition::is_leader() {
  const Lock lock(mutex_);
  return self_.is_set() && state_.leader == self_ && (!fault_ || is_replacing_log_);
}

Status Partition::check_serves(LeaderEpoch current_epoch, Source source) const {
  if (fault_) {
    return *fault_;
  }
  const LeaderEpoch epoch = state_.leader_epoch;
  if (current_epoch != LeaderEpoch() && current_epoch != epoch) {
    return failure(current_epoch < epoch ? ErrorCode::fenced_leader_epoch
                                         : ErrorCode::unknown_leader_epoch,
                   "{} is at leader epoch {}, not {}", name_, epoch, current_epoch);
  }
  if (!leadership_ && source == Source::leader) {
    return failure(ErrorCode::not_leader_or_follower, "this broker does not lead {}", name_);
  }
  return {};
}

Status Partition::check_leader(LeaderEpoch current_epoch) const {
  return check_serves(current_epoch, Source::leader);
}

Status Partition::check_not_held() const {
  return holds_writes_
             ? failure(ErrorCode::not_leader_or_follower, "{} is moving to another disk", name_)
             : Status();
}

bool Partition::has_enough_in_sync() const {
  return leadership_ &&
         leadership_->in_sync_count() >= leadership_->needed_in_sync(config_->min_insync_replicas);
}

Status Partition::check_writable(bool needs_all_replicas) const {
  BECK_TRY(check_leader());
  BECK_TRY(check_not_held());
  if (needs_all_replicas && !has_enough_in_sync()) {
    return failure(ErrorCode::not_enough_replicas, "{} has {} replicas in sync, and needs {}",
                   name_, leadership_->in_sync_count(),
                   leadership_->needed_in_sync(config_->min_insync_replicas));
  }
  return {};
}

Status Partition::admit(const record::Batch& batch, Ticket ticket) const {
  if (!batch.is_transactional() || !batch.producer_id().is_set()) {
    return {};
  }
  return admissions_.check({batch.producer_id(), batch.producer_epoch(), batch.base_sequence()},
                           ticket, log_->producers());
}

Result<Ticket> Partition::issue_ticket(const TransactionalWrite& write, int64_t now_ms) {
  const Lock lock(mutex_);
  BECK_TRY(check_leader());
  return admissions_.issue(write, log_->producers(), now_ms);
}

Status Partition::check_ticket(const TransactionalWrite& write, Ticket ticket) {
  const Lock lock(mutex_);
  BECK_TRY(check_leader());
  return admissions_.check(write, ticket, log_->producers());
}

Result<Written> Partition::append(MutableBytes batch, bool needs_all_replicas, int64_t now_ms,
                                  Ticket ticket) {
  const record::Batch header(view_of(batch));
  Lock lock(mutex_);
  BECK_TRY(check_writable(needs_all_replicas));
  BECK_TRY(admit(header, ticket));
  auto appended = log_->append(batch, now_ms);
  // A batch can be written and yet fail, waiting for followers. Java's producer sends later ones
  // while it retries that, and would be refused until its delivery.timeout.ms.
  if (appended.code() == ErrorCode::out_of_order_sequence_number && state_.replicas.size() > 1) {
    BECK_ASSIGN(const auto earlier, reported(log_->find_forgotten_batch(header)));
    if (earlier) {
      appended = *earlier;
    }
  }
  BECK_ASSIGN(const storage::Appended place, reported(std::move(appended)));
  if (header.is_transactional()) {
    admissions_.note_batch(header.producer_id());
  }
  return conclude(place, needs_all_replicas, lock);
}

Result<Written> Partition::append_own(MutableBytes batch, LeaderEpoch epoch, int64_t now_ms,
                                      Ticket ticket) {
  const record::Batch header(view_of(batch));
  Lock lock(mutex_);
  if (epoch != state_.leader_epoch) {
    return Error{ErrorCode::not_leader_or_follower};
  }
  BECK_TRY(check_writable(true));
  BECK_TRY(admit(header, ticket));
  BECK_ASSIGN(const storage::Appended place, reported(log_->append_unsequenced(batch, now_ms)));
  admissions_.note_batch(header.producer_id());
  return conclude(place, true, lock);
}

Result<Written> Partition::append(const record::TransactionMarker& marker, int64_t now_ms) {
  Lock lock(mutex_);
  BECK_TRY(check_writable(true));
  BECK_ASSIGN(const storage::Appended place, reported(log_->append(marker, now_ms)));
  admissions_.note_marker(marker);
  return conclude(place, true, lock);
}

Written Partition::conclude(const storage::Appended& place, bool needs_all_replicas, Lock& lock) {
  if (needs_all_replicas) {
    require_flush_for_acks_all();
  }
  const bool must_wait = schedule_flushes() || needs_all_replicas;
  advance_high_watermark();
  const bool is_done = !must_wait || high_watermark_ >= place.next_offset;
  const Written written{place, log_->start_offset(), is_done, state_.leader_epoch};
  announce(lock);
  return written;
}

void Partition::await_commit(const Written& written, Callback<void(Status)> done) {
  Lock lock(mutex_);
  // In between, another leader may have put other records at these offsets.
  const bool is_over = written.epoch.is_set() && written.epoch != state_.leader_epoch;
  const Status leading = is_over ? Error{ErrorCode::not_leader_or_follower} : check_leader();
  if (leading && high_watermark_ < written.place.next_offset) {
    awaited_commits_.emplace(written.place.next_offset, std::move(done));
    return;
  }
  lock.unlock();
  done(leading);
}

void Partition::advance_high_watermark() {
  // Below the minimum nothing is committed, so that those who left last still have it all
  // (KIP-966).
  if (!has_enough_in_sync()) {
    return;
  }
  Offset end = awaits_flush() ? log_->flushed_offset() : log_->end_offset();
  if (!leadership_->followers().empty()) {
    end = std::min(end, leadership_->replicated_end(standing()));
  }
  high_watermark_ = std::max(high_watermark_, end);
  log_->note_high_watermark(high_watermark_);
}

void Partition::announce(Lock& lock) {
  const auto wake_if = [](bool has_changed, const std::unordered_set<Watcher*>& watchers) {
    if (has_changed) {
      std::ranges::for_each(watchers, &Watcher::wake);
    }
  };
  const bool is_over =
      std::exchange(announced_epoch_, state_.leader_epoch) != state_.leader_epoch || fault_;
  const Offset end = fault_                   ? Offset()
                     : flushing_.is_gathering ? announced_end_
                                              : log_->end_offset();
  wake_if(std::exchange(announced_end_, end) != end || is_over, replica_watchers_);
  wake_if(std::exchange(announced_high_watermark_, high_watermark_) != high_watermark_ || is_over,
          watchers_);
  if (awaited_commits_.empty() && flushing_.awaited.empty() && !confirmation_) {
    return;
  }
  const Status outcome = fault_    ? *fault_
                         : is_over ? Error{ErrorCode::not_leader_or_follower}
                                   : Status();
  constexpr Offset all(INT64_MAX);
  const auto flushed = take_until(flushing_.awaited, fault_ ? all : log_->flushed_offset());
  auto decided = take_until(awaited_commits_, outcome ? high_watermark_ : all);
  if (confirmation_ && (!outcome || is_confirmed())) {
    decided.push_back(std::move(confirmation_->done));
    confirmation_.reset();
  }
  lock.unlock();
  for (const Task& done : flushed) {
    done();
  }
  for (const auto& done : decided) {
    done(outcome);
  }
}

Offset Partition::high_watermark() {
  const Lock lock(mutex_);
  return high_watermark_;
}

std::optional<Partition::Progress> Partition::progress() {
  const Lock lock(mutex_);
  if (fault_) {
    return std::nullopt;
  }
  return Progress{log_->start_offset(),       high_watermark_,
                  log_->end_offset(),         log_->recovery_point(),
                  log_->first_dirty_offset(), log_->size_bytes()};
}

void Partition::expire_producers(int64_t cutoff_ms) {
  const Lock lock(mutex_);
  if (!fault_) {
    log_->expire_producers(cutoff_ms);
    admissions_.expire(cutoff_ms);
  }
}

} // namespace beck::replica
