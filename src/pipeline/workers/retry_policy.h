#pragma once

#include "pipeline/workers/work_item.h"

namespace beck::pipeline {

/// What becomes of a record when its command fails. It has no clock and does no I/O.
struct RetryPolicy {
  enum class Action : uint8_t {
    retry_in_place, ///< at the item's retry_at_ms, by this worker
    send_to_retry_topic,
    send_to_dead_letter_topic,
    stop,    ///< in a consumer group: fail, and leave the record uncommitted
    release, ///< in a share group: for the broker to deliver again
    reject,  ///< in a share group: for the broker to archive
  };

  /// How many more tries a record gets after the first, and how long after a failure.
  int32_t retries = 0;
  int64_t delay_ms = 1'000;
  /// Where a record waits for its next try. If empty, it waits in place.
  std::string retry_topic;
  /// Where a record goes after its last try. If empty, the job stops or the record is rejected.
  std::string dead_letter_topic;
  /// In a share group, a command that reports bad data gets no more tries.
  bool is_for_share_group = false;
  /// A share group's broker makes the retries and counts them, so the fields above do not apply.
  bool leaves_retries_to_broker = false;

  int64_t max_tries() const { return int64_t{retries} + 1; }
  bool writes_records() const { return !retry_topic.empty() || !dead_letter_topic.empty(); }

  /// Adds a failed try in `group` to the item's history, with the time of the next if there is to
  /// be one. `now_ms` is the wall clock's.
  Action on_failure(WorkItem& item, const std::string& group, const std::string& description,
                    int64_t now_ms, bool is_bad_data = false) const;
};

} // namespace beck::pipeline
