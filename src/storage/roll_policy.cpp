#include "storage/roll_policy.h"

#include "base/clock.h"

#include <algorithm>

namespace beck::storage {

bool RollPolicy::is_due(const Segment& active, const record::Batch& batch,
                        const config::LogConfig& config, int64_t now_ms) {
  if (active.size() == 0) {
    first_timestamp_ = batch.max_timestamp();
    return false;
  }
  if (!first_timestamp_) {
    const auto stored = active.first_timestamp();
    first_timestamp_ = stored ? *stored : no_timestamp;
  }
  const int64_t age_ms =
      *first_timestamp_ >= 0 ? batch.max_timestamp() - *first_timestamp_ : now_ms - activated_ms_;
  const int64_t max_jitter_ms = std::min(config.segment_jitter_ms, config.segment_ms);
  const auto jitter_ms = static_cast<int64_t>(max_jitter_ms > 0 ? jitter_seed_ % max_jitter_ms : 0);
  const bool rolls = active.size() + batch.size() > config.segment_bytes ||
                     age_ms > config.segment_ms - jitter_ms ||
                     active.has_full_index(config.segment_index_bytes) ||
                     batch.last_offset() - active.base_offset() > INT32_MAX;
  if (rolls) {
    first_timestamp_ = batch.max_timestamp();
  }
  return rolls;
}

} // namespace beck::storage
