#pragma once

#include "pipeline/workers/work_item.h"

namespace beck::pipeline {

/// What becomes of a record in a consumer group when its command fails. It has no clock and does
/// no I/O. A share group has no need of it, since there the broker counts the deliveries.
struct RetryPolicy {
  enum class Action : uint8_t {
    retry_in_place, ///< at the item's retry_at_ms, while later records wait
    send_to_retry_topic,
    send_to_dead_letter_topic,
    stop, ///< fail, and leave the record uncommitted
  };

  /// How many more tries a record gets after the first, and how long after a failure.
  int32_t retries = 0;
  int64_t delay_ms = 1'000;
  /// Where a record waits for its next try. If empty, it waits in place.
  std::string retry_topic;
  /// Where a record goes after its last try. If empty, that is the job's failure.
  std::string dead_letter_topic;

  int64_t max_tries() const { return int64_t{retries} + 1; }

  /// Adds a failed try in `group` to the item's history, with the time of the next if there is to
  /// be one. `now_ms` is the wall clock's.
  Action on_failure(WorkItem& item, const std::string& group, const std::string& description,
                    int64_t now_ms) const;
};

} // namespace beck::pipeline
