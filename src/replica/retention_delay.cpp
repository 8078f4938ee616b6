#include "replica/retention_delay.h"

namespace beck::replica {
namespace {

using config::LogConfig;

auto retention_of(const LogConfig& config) {
  return std::tuple(config.deletes, config.retention_ms, config.retention_bytes, config.compacts,
                    config.delete_retention_ms, config.min_compaction_lag_ms);
}

int64_t higher_limit(int64_t first, int64_t second) {
  return first < 0 ? first : second < 0 ? second : std::max(first, second);
}

/// `wanted`, made to keep all that `earlier` keeps.
LogConfig no_stricter_than(const LogConfig& earlier, LogConfig wanted) {
  wanted.deletes &= earlier.deletes;
  wanted.compacts &= earlier.compacts;
  wanted.retention_ms = higher_limit(wanted.retention_ms, earlier.retention_ms);
  wanted.retention_bytes = higher_limit(wanted.retention_bytes, earlier.retention_bytes);
  wanted.delete_retention_ms = std::max(wanted.delete_retention_ms, earlier.delete_retention_ms);
  wanted.min_compaction_lag_ms =
      std::max(wanted.min_compaction_lag_ms, earlier.min_compaction_lag_ms);
  return wanted;
}

} // namespace

void RetentionDelay::begin(const Config& wanted, int64_t due_ms) {
  wanted_ = wanted;
  const auto held = std::make_shared<LogConfig>(*wanted_);
  held->deletes = held->compacts = false;
  in_force_ = held;
  due_ms_ = due_ms;
}

bool RetentionDelay::update(const Config& wanted, int64_t due_ms) {
  const Config earlier = std::exchange(wanted_, wanted);
  if (earlier == wanted) {
    return false;
  }
  LogConfig lenient = no_stricter_than(in_force_ ? *in_force_ : *wanted, *wanted);
  if (retention_of(lenient) == retention_of(*wanted)) {
    in_force_ = wanted;
    return false;
  }
  in_force_ = std::make_shared<LogConfig>(std::move(lenient));
  if (retention_of(*earlier) == retention_of(*wanted)) {
    return false;
  }
  due_ms_ = due_ms;
  return true;
}

const RetentionDelay::Config& RetentionDelay::in_force(int64_t now_ms) {
  if (now_ms >= due_ms_) {
    in_force_ = wanted_;
  }
  return in_force_;
}

} // namespace beck::replica
