#include "broker/lifecycle/housekeeping.h"

#include "base/clock.h"
#include "base/logging.h"
#include "replica/flusher.h"
#include "replica/partition.h"

#include <algorithm>
#include <functional>

namespace beck::broker {

namespace {

using replica::Partition;

constexpr int64_t min_interval_ms = 10;
constexpr int64_t progress_delay_ms = 1000;
constexpr config::NumberKey retention_interval = config::key::log_retention_check_interval_ms;

} // namespace

int64_t retention_delay_ms(const config::BrokerSettings& settings) {
  return std::min(settings.get(retention_interval), INT64_MAX / 2);
}

int64_t first_retention_delay_ms(const config::BrokerSettings& settings) {
  constexpr config::NumberKey delay = config::key::log_initial_task_delay_ms;
  return std::min(settings.is_set(delay.name) ? settings.get(delay) : INT64_MAX,
                  retention_delay_ms(settings));
}

void Housekeeping::start(bool may_have_followers) {
  const auto view = follower_.view();
  const config::BrokerSettings& settings = view->settings;
  constexpr config::NumberKey checkpoint_interval =
      config::key::replica_high_watermark_checkpoint_interval_ms;
  if (may_have_followers) {
    repeat(metadata_queue_, &Housekeeping::catch_up, checkpoint_interval);
    review_followers();
  } else {
    repeat(metadata_queue_, &Housekeeping::catch_up_if_written, checkpoint_interval);
    repeat(metadata_queue_, &Housekeeping::catch_up,
           config::key::log_flush_offset_checkpoint_interval_ms);
  }
  repeat(metadata_queue_, &Housekeeping::expire_producers,
         config::key::producer_id_expiration_check_interval_ms);
  repeat(retention_thread_, &Housekeeping::apply_retention, retention_interval,
         first_retention_delay_ms(settings));
  if (settings.get(config::key::log_cleaner_enable)) {
    repeat(cleaner_thread_, &Housekeeping::compact, config::key::log_cleaner_backoff_ms);
  }
}

void Housekeeping::stop() {
  is_stopping_ = true;
  retention_thread_.finish();
  cleaner_thread_.finish();
  checkpoint_thread_.finish();
  review_thread_.finish();
}

void Housekeeping::repeat(Executor& executor, Job job, config::NumberKey setting,
                          std::optional<int64_t> delay_ms) {
  const int64_t interval_ms = std::max(follower_.view()->settings.get(setting), min_interval_ms);
  scheduler_.after(delay_ms.value_or(interval_ms), [this, &executor, job, setting] {
    executor.post([this, &executor, job, setting] {
      (this->*job)();
      repeat(executor, job, setting);
    });
  });
}

void Housekeeping::report(const Status& outcome) {
  // Damage is met once. A shortage is met at every turn for as long as it lasts.
  if (!outcome && (!outcome.error().is_from_system_call() || warnings_.allows())) {
    log_warning("{}", outcome.error().message);
  }
}

void Housekeeping::note_progress() {
  if (!has_progress_.exchange(true)) {
    scheduler_.after(progress_delay_ms, [this] {
      metadata_queue_.post([this] {
        has_progress_ = false;
        catch_up();
      });
    });
  }
}

void Housekeeping::write_checkpoints(Callback<void(const Status&)> done) {
  checkpoint_thread_.post([this, done = std::move(done)] {
    done(replicas_.write_checkpoints(follower_.view()->topics));
  });
}

void Housekeeping::catch_up() {
  // This runs on the metadata queue, because until that has made the first view there is nothing
  // to write.
  if (replicas_.has_postponed_logs()) {
    follower_.publish();
  }
  write_checkpoints([this](const Status& written) { report(written); });
}

/// A lone node whose partitions are idle need not go through them.
void Housekeeping::catch_up_if_written() {
  if (const int64_t count = flusher_.request_count();
      std::exchange(seen_flushes_, count) != count) {
    catch_up();
  }
}

void Housekeeping::review_followers() {
  constexpr int64_t interval_ms = 500;
  replica::for_each_partition(follower_.view()->topics, std::mem_fn(&Partition::shrink_isr));
  scheduler_.after(interval_ms, [this] { review_thread_.post([this] { review_followers(); }); });
}

void Housekeeping::expire_producers() {
  const auto view = follower_.view();
  const int64_t cutoff_ms =
      wall_clock_ms() - view->settings.get(config::key::producer_id_expiration_ms);
  replica::for_each_partition(view->topics,
                              [&](Partition& partition) { partition.expire_producers(cutoff_ms); });
}

void Housekeeping::apply_retention() {
  const auto view = follower_.view();
  replica::for_each_partition(view->topics, [&](Partition& partition) {
    report(is_stopping_ ? Status() : partition.apply_retention());
  });
}

void Housekeeping::compact() {
  using Due = std::pair<Partition*, storage::CleaningRange>;
  const auto view = follower_.view();
  std::vector<Due> due;
  replica::for_each_partition(view->topics, [&](Partition& partition) {
    if (const auto range = partition.due_compaction()) {
      due.emplace_back(&partition, *range);
    }
  });
  std::ranges::sort(due, std::greater(), [](const Due& each) { return each.second.dirty_ratio(); });
  const int64_t max_map_bytes = view->settings.get(config::key::log_cleaner_dedupe_buffer_size);
  for (const auto& [partition, range] : due) {
    report(partition->compact(range.end, max_map_bytes, is_stopping_));
  }
}

} // namespace beck::broker
