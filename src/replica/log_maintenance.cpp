#include "replica/log_maintenance.h"

#include "base/clock.h"

namespace beck::replica {

class LogMaintenance::Host final : public storage::CompactionHost {
public:
  Host(const LogMaintenance& maintenance, MaintainedLog& log, const std::atomic<bool>& stop)
      : maintenance_(maintenance), log_(log), stop_(stop) {}

  bool is_cancelled() override { return stop_ || maintenance_.is_interrupted(); }
  void begin_swap(const storage::Segment& cleaned, size_t replaced_count,
                  storage::AbortedTransactions::Entries aborted) override {
    log_.begin_swap(cleaned, replaced_count, aborted);
  }
  void end_swap() override { log_.end_swap(); }

private:
  const LogMaintenance& maintenance_;
  MaintainedLog& log_;
  const std::atomic<bool>& stop_;
};

Status LogMaintenance::apply_retention(MaintainedLog& log) {
  wants_retention_ = true;
  while (wants_retention_) {
    const Exclusion exclusion(mutex_, std::try_to_lock);
    if (!exclusion) {
      break;
    }
    wants_retention_ = false;
    BECK_ASSIGN(const storage::Removal removal, log.expire_segments());
    BECK_TRY(removal.base_offsets.empty() ? Status() : removal.run());
  }
  return {};
}

std::optional<storage::Compaction> LogMaintenance::plan_compaction(MaintainedLog& log) const {
  return is_uncleanable_ ? std::nullopt : log.plan_compaction();
}

std::optional<storage::CleaningRange> LogMaintenance::due_compaction(MaintainedLog& log) const {
  const auto compaction = plan_compaction(log);
  if (!compaction) {
    return std::nullopt;
  }
  const storage::CleaningRange range = compaction->find_range(wall_clock_ms());
  return range.is_due ? std::optional(range) : std::nullopt;
}

Status LogMaintenance::compact(MaintainedLog& log, const TopicPartition& name, Offset end,
                               int64_t max_map_bytes, const std::atomic<bool>& stop) {
  Exclusion exclusion(mutex_);
  const Status compacted = run_passes(log, end, max_map_bytes, stop);
  if (stop || is_interrupted()) {
    return {};
  }
  is_uncleanable_ = compacted.code() == ErrorCode::corrupt_message;
  exclusion.unlock();
  Status removed = apply_retention(log);
  return compacted ? removed : compacted.error().within(fmt::format("cannot compact {}", name));
}

Status LogMaintenance::run_passes(MaintainedLog& log, Offset end, int64_t max_map_bytes,
                                  const std::atomic<bool>& stop) const {
  Host host(*this, log, stop);
  for (auto plan = plan_compaction(log); plan && plan->first_dirty < end;
       plan = plan_compaction(log)) {
    BECK_ASSIGN(const Offset reached, plan->run(end, max_map_bytes, wall_clock_ms(), host));
    log.mark_compacted(reached);
  }
  return {};
}

LogMaintenance::Exclusion LogMaintenance::pause() {
  wants_pause_ = true;
  Exclusion exclusion(mutex_);
  wants_pause_ = false;
  return exclusion;
}

LogMaintenance::Exclusion LogMaintenance::retire() {
  is_retired_ = true;
  return Exclusion(mutex_);
}

} // namespace beck::replica
